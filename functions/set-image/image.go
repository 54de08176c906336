// Package setimage gives the containers that run one image another name, tag or digest.
package setimage

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"

	"github.com/krmpipe/krmpipe/internal/kustomize/fieldspec"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

//go:embed README.md
var readme string

var ruleUnused = finding.Rule{ID: "image-unused", Severity: finding.Warning, Summary: "No container runs the image that set-image is to change."}

// Function is set-image.
var Function = &function.Function{
	Name:        "set-image",
	Doc:         readme,
	Repeatable:  true,
	StandsInFor: []function.Image{{Name: "set-image", Versions: []string{"v0.1", "v0.2"}}},
	Rules:       []finding.Rule{ruleUnused},
	Run:         run,
}

type config struct {
	name                    *document.Node
	matcher                 *regexp.Regexp
	newName, newTag, digest string
	fields                  []fieldspec.Spec
}

func readConfig(pass *function.Pass) *config {
	keys := []string{"name", "newName", "newTag", "digest"}
	c := &config{fields: containerFields()}
	var s function.Settings
	if pass.Config.Kind() == "ConfigMap" {
		s = pass.Settings(keys...)
	} else {
		top := pass.Settings("image", "additionalImageFields")
		s, c.fields = top.Section("image", keys...), append(c.fields, fieldspec.Read(top, "additionalImageFields")...)
	}
	c.name, c.newName, c.newTag, c.digest = s.Get("name"), s.Text("newName"), s.Text("newTag"), s.Text("digest")
	// As in kustomize, the name is a regular expression, and may have a tag of its own.
	var err error
	c.matcher, err = regexp.Compile(`^(?:` + s.Text("name") + `)(?::[\w.{}-]*)?(?:@\w+:[\w.{}-]*)?$`)
	switch {
	case pass.Failed():
	case s.Text("name") == "":
		s.Report(s.Node, function.ConfigInvalid.New("the configuration names no image").WithHint(`set the key "name"`))
	case err != nil:
		s.Invalid("name", "the name of an image, or a regular expression")
	case c.newName+c.newTag+c.digest == "":
		s.Report(s.Node, function.ConfigInvalid.New("the configuration changes nothing").WithHint(`set "newName", "newTag" or "digest"`))
	}
	return c
}

// containerFields lists where objects of any kind have images.
func containerFields() []fieldspec.Spec {
	var specs []fieldspec.Spec
	for _, pod := range []string{"spec/", "spec/template/spec/", "spec/jobTemplate/spec/template/spec/", "template/spec/"} {
		for _, image := range []string{"containers[]/image", "initContainers[]/image", "volumes[]/image/reference"} {
			specs = append(specs, fieldspec.New(pod+image))
		}
	}
	return specs
}

func run(pass *function.Pass) {
	if !pass.Configured("ConfigMap", "SetImage") {
		return
	}
	c := readConfig(pass)
	if pass.Failed() {
		return
	}
	// Two specs may name one field.
	done := map[*document.Node]bool{}
	var others []string
	draft := document.NewDraft(pass.Resources)
	for _, written := range pass.Resources {
		r := draft.Of(written)
		for spec := range fieldspec.For(c.fields, r) {
			for n := range spec.Follow(r) {
				image := document.Text(n)
				switch name, _, _ := util.SplitImageName(image); {
				case image == "", done[n]:
				case c.matcher.MatchString(image):
					done[n] = true
					if changed := c.change(image); changed != image && pass.Grow(len(changed), nil) {
						r.File.Set(n, document.NewString(changed))
					}
				case c.change(image) == image && c.mayHaveMade(name):
					done[n] = true
				default:
					others = append(others, name)
				}
			}
		}
	}
	draft.Commit()
	if len(done) == 0 && !pass.MayLack() {
		reportUnused(pass, c, others)
	}
	pass.Summary = fmt.Sprintf("%s set", finding.Count(len(done), "image"))
}

// change returns an image with its new parts. A tag and a digest that do not come together replace each other.
func (c *config) change(image string) string {
	name, tag, digest := util.SplitImageName(image)
	name = cmp.Or(c.newName, name)
	if c.newTag != "" || c.digest != "" {
		tag, digest = c.newTag, c.digest
	}
	if tag != "" {
		name += ":" + tag
	}
	if digest != "" {
		name += "@" + digest
	}
	return name
}

// mayHaveMade reports whether an earlier run would have left an image of that name.
func (c *config) mayHaveMade(name string) bool {
	given, _, _ := util.SplitImageName(c.name.Value)
	return name == cmp.Or(c.newName, given)
}

func reportUnused(pass *function.Pass, c *config, others []string) {
	f := ruleUnused.New("no container runs the image %q, so nothing changes", c.name.Value).
		WithHint("write the name as the containers do, or list the field under additionalImageFields")
	near := finding.Nearest(c.name.Value, others)
	for _, other := range others {
		if near == "" && strings.HasSuffix(other, "/"+c.name.Value) {
			near = other
		}
	}
	if near != "" {
		f = f.WithHint("did you mean %q?", near).WithGuess(pass.Config.SetEdit(c.name, near))
	}
	pass.Report(pass.Config, c.name, f)
}
