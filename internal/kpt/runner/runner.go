// Package runner runs other people's functions, as programs or in containers.
package runner

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/shlex"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// DefaultTimeout is the time that kpt gives a function.
const DefaultTimeout = 5 * time.Minute

// Options says what functions may do. The zero value allows no program and no container.
type Options struct {
	AllowExec, AllowImages, AllowNetwork bool
	// Pull is one of [PullPolicies].
	Pull    string
	Timeout time.Duration

	// dir and env are those of one run, where they are not the caller's.
	dir string
	env []string
}

// PullPolicies returns kpt's names for when to pull an image, the default first.
func PullPolicies() []string { return []string{"ifNotPresent", "always", "never"} }

// Output is what a function that was started left behind.
type Output struct {
	Stdout   []byte
	Stderr   string
	ExitCode int
	// Failure says how it ended, if not with exit status 0.
	Failure string
}

// A Refusal is why a function was not started.
type Refusal struct {
	Reason, Hint string
	// Unasked is set if nothing is wrong but that the options do not allow it.
	Unasked bool
	// Program is the first word of a command, if that is what could not be found or run.
	Program string
}

// Locate splits an `exec:` as a shell would, and finds its program: a relative path from
// the Kptfile's folder or else, as kpt does, from the working directory; a bare name on PATH.
func Locate(dir, command string) ([]string, *Refusal) {
	words, err := shlex.Split(command)
	if err != nil || len(words) == 0 {
		return nil, &Refusal{Reason: "its command cannot be split into words", Hint: "close its quotes"}
	}
	candidates := words[:1]
	if strings.ContainsAny(words[0], "/"+string(filepath.Separator)) && !filepath.IsAbs(words[0]) {
		candidates = []string{filepath.Join(dir, words[0]), words[0]}
		for i := range candidates {
			candidates[i], _ = filepath.Abs(candidates[i])
		}
	}
	refusal := &Refusal{Reason: fmt.Sprintf("%q is neither in %s nor in the working directory", words[0], dir), Hint: "give its path from the Kptfile's folder"}
	if len(candidates) == 1 {
		refusal = &Refusal{Reason: fmt.Sprintf("there is no program %q", words[0]), Hint: "install it on PATH, or start its path with ./"}
	}
	for _, candidate := range candidates {
		if program, err := exec.LookPath(candidate); err == nil {
			return append([]string{program}, words[1:]...), nil
		} else if errors.Is(err, os.ErrPermission) {
			refusal = &Refusal{Reason: fmt.Sprintf("%q is not executable", words[0]), Hint: "run chmod +x on it"}
		}
	}
	refusal.Program = words[0]
	return nil, refusal
}

// Exec runs the `exec:` of a Kptfile in dir. It calls input only if the program is started.
func (o Options) Exec(ctx context.Context, dir, command string, input func() []byte) (*Output, *Refusal) {
	if !o.AllowExec {
		return nil, execUnasked()
	}
	words, refusal := Locate(dir, command)
	if refusal != nil {
		return nil, refusal
	}
	return o.run(ctx, words, input())
}

// ExecIn runs a program as kustomize does: in dir, which a relative path starts from, and with further variables.
func (o Options) ExecIn(ctx context.Context, dir string, words, env []string, input func() []byte) (*Output, *Refusal) {
	if !o.AllowExec {
		return nil, execUnasked()
	}
	o.dir, o.env = dir, env
	return o.run(ctx, words, input())
}

func execUnasked() *Refusal {
	return &Refusal{Reason: "programs are not run unasked", Hint: "if you trust it, pass --allow-exec", Unasked: true}
}

// Image runs a container as kpt does: as nobody, with no network and no new privileges.
// A tag, which may be a semver constraint, replaces the image's own tag and digest.
func (o Options) Image(ctx context.Context, image, tag string, input func() []byte) (*Output, *Refusal) {
	if !o.AllowImages {
		return nil, &Refusal{Reason: "images are not run unasked", Hint: "if you trust it, pass --allow-images", Unasked: true}
	}
	engine, refusal := findEngine()
	if refusal != nil {
		return nil, refusal
	}
	image, refusal = o.resolve(ctx, engine, image, tag)
	if refusal != nil {
		return nil, refusal
	}
	network, name := "none", "krmpipe-"+strings.ToLower(rand.Text())
	if o.AllowNetwork {
		network = "host"
	}
	pull := cmp.Or(map[string]string{"always": "always", "never": "never"}[o.Pull], "missing")
	out, refusal := o.run(ctx, []string{
		engine, "run", "--rm", "-i", "--name", name, "--network", network, "--user", "nobody",
		"--security-opt=no-new-privileges", "--pull", pull, image,
	}, input())
	if out != nil && out.ExitCode < 0 {
		// Killing the client leaves the container running.
		cleanup := Options{Timeout: 30 * time.Second}
		_, _ = cleanup.run(context.WithoutCancel(ctx), []string{engine, "kill", name}, nil)
		_, _ = cleanup.run(context.WithoutCancel(ctx), []string{engine, "rm", "-f", name}, nil)
	}
	return out, refusal
}

func findEngine() (string, *Refusal) {
	engines := []string{"docker", "podman", "nerdctl"}
	if chosen := strings.ToLower(os.Getenv("KRM_FN_RUNTIME")); slices.Contains(engines, chosen) {
		engines = []string{chosen}
	} else if chosen != "" {
		return "", &Refusal{Reason: fmt.Sprintf("KRM_FN_RUNTIME is %q", chosen), Hint: finding.Suggest(chosen, engines)}
	}
	for _, engine := range engines {
		if program, err := exec.LookPath(engine); err == nil {
			return program, nil
		}
	}
	return "", &Refusal{Reason: "it is not built in, and there is no " + finding.Quoted(engines, "or") + " on PATH", Hint: "install a container engine"}
}

// run starts a program in a process group of its own, and ends that whole group whatever happens.
func (o Options) run(ctx context.Context, words []string, input []byte) (*Output, *Refusal) {
	const mostStderr = 64 << 10
	timeout := cmp.Or(o.Timeout, DefaultTimeout)
	ctx, stop := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("took longer than %v", timeout))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stdout := &capped{limit: document.MaxBytes, full: func() { cancel(fmt.Errorf("printed more than the limit of %d MiB", document.MaxBytes>>20)) }}
	stderr := &tail{limit: mostStderr}

	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir = o.dir
	cmd.Env = append(cmd.Environ(), o.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), stdout, stderr
	cmd.WaitDelay = time.Second // for children that outlive it, and hold its pipes open
	killGroup := isolate(cmd)
	cmd.Cancel = killGroup
	if err := cmd.Start(); err != nil {
		return nil, &Refusal{Reason: "it cannot be started: " + cmp.Or(errors.Unwrap(err), err).Error(), Hint: "check its first line, and that it is built for this machine"}
	}
	_ = cmd.Wait()  // the process's state says all that its error would
	_ = killGroup() // fails when nothing is left
	out := &Output{Stdout: stdout.data, Stderr: strings.TrimSpace(string(stderr.data)), ExitCode: cmd.ProcessState.ExitCode()}
	if cause := context.Cause(ctx); cause != nil {
		out.ExitCode, out.Failure = -1, "was stopped: "+cause.Error()
	} else if out.ExitCode != 0 {
		out.Failure = "ended with " + cmd.ProcessState.String()
	}
	return out, nil
}

// capped keeps the start of a stream, and calls full when there is more.
type capped struct {
	data  []byte
	limit int
	full  func()
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - len(c.data)
	c.data = append(c.data, p[:min(room, len(p))]...)
	if room < len(p) {
		c.full()
	}
	return len(p), nil
}

// tail keeps the end of a stream, which is where a program says why it failed.
type tail struct {
	data  []byte
	limit int
}

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	t.data = t.data[max(len(t.data)-t.limit, 0):]
	return len(p), nil
}
