package finding

import (
	"strconv"
	"strings"
)

// Stdin is the name of the input stream in findings. It is no path.
const Stdin = "<stdin>"

const hidden = "(secret value hidden)"

// Hiding returns the finding without some values, which a build copied out of Secrets into
// the fields that rules quote. A finding that quoted one loses its repair, which is made of it.
func (f Finding) Hiding(secrets []string) Finding {
	const shortest = 4 // a shorter value is found by chance in any sentence, unless it is quoted
	for _, secret := range secrets {
		quoted := strconv.Quote(secret)
		hide := strings.NewReplacer(quoted, hidden)
		if len(secret) >= shortest {
			hide = strings.NewReplacer(quoted, hidden, quoted[1:len(quoted)-1], hidden, secret, hidden)
		}
		message := hide.Replace(f.Message)
		if message != f.Message || hide.Replace(f.Hint) != f.Hint || strings.Contains(f.Subject+f.Proposed, secret) {
			f.Message, f.Hint, f.Subject, f.Proposed, f.Fix = message, "", "", "", nil
		}
		if r := f.Resource; r != nil && strings.Contains(r.Namespace+" "+r.Name, secret) {
			f.Resource = &Resource{APIVersion: r.APIVersion, Kind: r.Kind, Name: hide.Replace(r.Name)}
		}
	}
	return f
}
