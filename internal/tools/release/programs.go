package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/explain/manual"
	"github.com/krmpipe/krmpipe/internal/tools/image"
)

const module = "github.com/krmpipe/krmpipe"

// The bounds on the unpacked bytes of an image, for each platform.
const (
	maxFunctionSize = 10_000_000
	// maxSizeWithStarlark leaves room for its interpreter.
	maxSizeWithStarlark = 11_500_000
	// maxSizeWithCEL holds for the programs that link the API server's code for custom resources.
	maxSizeWithCEL = 45_000_000
)

// A program is one folder of cmd/.
type program struct {
	name, description string
	maxSize           int
}

// programs returns the functions, then the command.
func programs() []program {
	var all []program
	for _, f := range functions.All() {
		p := program{f.Name, manual.FirstSentence(f.Doc), maxFunctionSize}
		switch f.Name {
		case "starlark":
			p.maxSize = maxSizeWithStarlark
		case "validate-schema":
			p.maxSize = maxSizeWithCEL
		}
		all = append(all, p)
	}
	return append(all, program{"krmpipe", "Renders, checks and repairs kpt packages and kustomizations.", maxSizeWithCEL})
}

// A platform is a GOOS and a GOARCH.
type platform struct{ os, arch string }

func (p platform) String() string { return p.os + "/" + p.arch }

// compileRelease checks the settings of a release, and returns its date and each platform's executables.
func compileRelease(cmd *cobra.Command, platforms, supported []string, version string) (time.Time, map[platform]map[string][]byte, error) {
	created, err := sourceDate()
	if err == nil {
		err = image.CheckVersion(version)
	}
	if err != nil {
		return created, nil, err
	}
	choices := strings.Join(supported, " or ")
	if len(supported) > 2 {
		choices = "one of " + strings.Join(supported, ", ")
	}
	for _, p := range platforms {
		if !slices.Contains(supported, p) {
			return created, nil, fmt.Errorf("platform %q is not %s", p, choices)
		}
	}
	compiled := map[platform]map[string][]byte{}
	for _, p := range platforms {
		fmt.Fprintln(cmd.ErrOrStderr(), "compiling for", p)
		system, arch, _ := strings.Cut(p, "/")
		target := platform{system, arch}
		if compiled[target], err = compile(cmd.Context(), target, version, programs()); err != nil {
			return created, nil, err
		}
	}
	return created, compiled, nil
}

// compile returns a static executable of each program, by name. The same source and Go version
// give the same bytes in any folder.
func compile(ctx context.Context, target platform, version string, all []program) (map[string][]byte, error) {
	dir, err := os.MkdirTemp("", "krmpipe-release-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args := []string{
		"build", "-trimpath", "-buildvcs=false", "-o", dir,
		"-ldflags=-s -w -buildid= -X " + module + "/internal/version.Version=" + version,
	}
	for _, p := range all {
		args = append(args, module+"/cmd/"+p.name)
	}
	cmd := exec.CommandContext(ctx, "go", args...)
	// The builder's own settings would change the bytes. An empty value does not override "go env -w".
	cmd.Env = append(os.Environ(), "GOOS="+target.os, "GOARCH="+target.arch, "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off", "GOFLAGS=-mod=readonly", "GOWORK=off")
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compile for %s: %w\n%s", target, err, output)
	}
	suffix := ""
	if target.os == "windows" {
		suffix = ".exe"
	}
	binaries := map[string][]byte{}
	for _, p := range all {
		if binaries[p.name], err = os.ReadFile(filepath.Join(dir, p.name+suffix)); err != nil {
			return nil, err
		}
	}
	return binaries, nil
}

// sourceDate returns the time that SOURCE_DATE_EPOCH gives, or else the start of 1970.
func sourceDate() (time.Time, error) {
	text := os.Getenv("SOURCE_DATE_EPOCH")
	if text == "" {
		return time.Unix(0, 0), nil
	}
	// The bound catches milliseconds, whose year has too many digits for an image.
	seconds, err := strconv.ParseUint(text, 10, 33)
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH is %q, not a number of seconds since 1970", text)
	}
	return time.Unix(int64(seconds), 0), nil
}
