package builtin

import (
	"math"
	"net"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"
)

// This file holds the forms that many fields share. apimachinery decides, and the words are our own.

const unlimited = math.MaxInt

// form makes a check of a string from its greatest length, a demand that completes "it must ...", and a test.
func form(longest int, demand string, valid func(string) bool) check {
	tooLong := maxLength(longest)
	return func(v value) {
		switch {
		case v.count() > 0 || v.o.Faulty(v.node):
		case len(v.text()) > longest:
			tooLong(v)
		case !valid(v.text()):
			v.invalid("%s", demand)
		}
	}
}

func passes(test func(string) []string) func(string) bool {
	return func(text string) bool { return len(test(text)) == 0 }
}

func passesAt(test func(*field.Path, string) field.ErrorList) func(string) bool {
	return func(text string) bool { return len(test(nil, text)) == 0 }
}

func matches(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(text string) bool { return compiled().MatchString(text) }
}

func inAnyCase(valid func(string) bool) func(string) bool {
	return func(text string) bool { return valid(strings.ToLower(text)) }
}

const (
	labelWords     = "consist of lower-case letters, digits and inner hyphens"
	subdomainWords = "consist of lower-case letters, digits, and inner hyphens and dots"
	qualifiedWords = `be up to 63 letters, digits and inner "-", "_" or ".", after an optional prefix such as example.com/`
)

var (
	isLabel     = passes(validation.IsDNS1123Label)
	isSubdomain = passes(validation.IsDNS1123Subdomain)
	isQualified = passes(content.IsLabelKey)

	label       = form(63, labelWords, isLabel)
	letterLabel = form(63, labelWords+", and start with a letter", passes(validation.IsDNS1035Label))
	subdomain   = form(253, subdomainWords, isSubdomain)
	qualified   = form(unlimited, qualifiedWords, isQualified)
	labelValue  = form(63, `consist of letters, digits and inner "-", "_" or "."`, passes(content.IsLabelValue))
	pathSegment = form(unlimited, `have no "/" or "%", and not be "." or ".."`, passes(content.IsPathSegmentName))
	dataKey     = form(253, `consist of letters, digits, "-", "_" or ".", and not start with ".."`, passes(validation.IsConfigMapKey))
	driverName  = form(63, "be a domain name, such as csi.example.com", inAnyCase(isSubdomain))
	domainPath  = form(unlimited, "be a domain and a path, such as example.com/controller", passesAt(validation.IsDomainPrefixedPath))
	notEmpty    = form(unlimited, "not be empty", func(text string) bool { return text != "" })

	subdomainPrefix = form(253, subdomainWords, func(text string) bool {
		return isSubdomain(text) || strings.HasSuffix(text, "-") && isSubdomain(text[:len(text)-1]+"a")
	})
	qualifiedInAnyCase = form(unlimited, qualifiedWords, inAnyCase(isQualified))
	// serviceName may start with a digit since 1.36.
	serviceName = all(before(36, letterLabel), label)

	labels      = all(keys(qualified), values(labelValue))
	annotations = all(keys(qualifiedInAnyCase), maxBytes(256<<10))

	portNumber = between(1, 65535)
	portName   = form(15, labelWords+", with a letter among them and no two hyphens in a row", passes(validation.IsValidPortName))
	userID     = between(0, math.MaxInt32)
	natural    = atLeast(0)
	positive   = atLeast(1)

	ipAddress = form(unlimited, "be an IP address", func(text string) bool { return netutils.ParseIPSloppy(text) != nil })
	ipRange   = form(unlimited, "be a range of addresses, such as 10.0.0.0/8", func(text string) bool { return parseRange(text) != nil })
	// routableIP is an address that a Service may lead to.
	routableIP = all(ipAddress, form(unlimited, "not be an unspecified, loopback or link-local address", func(text string) bool {
		ip := netutils.ParseIPSloppy(text)
		return !ip.IsUnspecified() && !ip.IsLoopback() && !ip.IsLinkLocalUnicast() && !ip.IsLinkLocalMulticast()
	}))

	absolutePath = form(unlimited, `start with "/"`, path.IsAbs)
	noBacksteps  = form(unlimited, `not lead through ".."`, func(text string) bool { return !slices.Contains(strings.Split(text, "/"), "..") })
	relativePath = all(form(unlimited, `not start with "/"`, func(text string) bool { return !path.IsAbs(text) }), noBacksteps)
	// filePath names a file in a volume, where the kubelet keeps its own under "..".
	filePath = all(relativePath, form(unlimited, `not start with ".."`, func(text string) bool { return !strings.HasPrefix(text, "..") }))
)

func parseRange(text string) *net.IPNet {
	_, addresses, _ := netutils.ParseCIDRSloppy(text)
	return addresses
}

// maxBytes limits the keys and values of a map together.
func maxBytes(most int) check {
	return func(v value) {
		size := 0
		for key, field := range v.fields() {
			size += len(key.text()) + len(field.text())
		}
		if size > most {
			v.invalid("hold at most %d KiB, and holds %d bytes", most>>10, size)
		}
	}
}

// port takes a number or a name.
func port(v value) {
	if !v.isString() {
		portNumber(v)
	} else if _, err := strconv.ParseUint(v.text(), 10, 16); err == nil {
		v.o.Unquote(v.node)
	} else {
		portName(v)
	}
}

// amount takes a count or a percentage.
func amount(v value) {
	if !v.isString() {
		natural(v)
	} else if _, err := strconv.ParseUint(v.text(), 10, 31); err == nil {
		v.o.Unquote(v.node)
	} else if len(validation.IsValidPercent(v.text())) > 0 {
		v.invalid("be a number or a percentage, such as 1 or 25%%")
	}
}

// share is an amount of at most 100%.
func share(v value) {
	amount(v)
	if v.isString() && amountOr(v, 0) > 100 {
		v.invalid("be at most 100%%")
	}
}

// amountOr returns the number in an amount, or the server's default if there is none.
func amountOr(v value, fallback int64) int64 {
	if n, err := strconv.ParseInt(strings.TrimSuffix(v.text(), "%"), 10, 64); err == nil {
		return n
	}
	return fallback
}
