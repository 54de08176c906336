//go:build e2e

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"path"
	"path/filepath"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// A dryRunner asks a cluster about thousands of objects, which would take too long with kubectl.
type dryRunner struct {
	*cluster
	host string
	http *http.Client
	// plurals holds the name in the path of each kind.
	plurals map[string]string
}

func (c *cluster) dryRuns() *dryRunner {
	c.t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", filepath.Join(c.dir, "kubeconfig"))
	if err != nil {
		c.t.Fatal(err)
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		c.t.Fatal(err)
	}
	d := &dryRunner{c, config.Host, client, map[string]string{}}
	for line := range strings.Lines(c.kubectl("api-resources", "--no-headers")) {
		columns := strings.Fields(line)
		d.plurals[columns[len(columns)-1]] = columns[0]
	}
	c.eventually(func() error {
		_, err := c.try("get", "namespace", "default")
		return err
	})
	return d
}

func (d *dryRunner) version() string {
	var answer struct{ GitVersion string }
	if err := json.Unmarshal([]byte(d.kubectl("get", "--raw=/version")), &answer); err != nil {
		d.t.Fatal(err)
	}
	return answer.GitVersion
}

// judge sends text to where the object r belongs, and returns why the server rejects it, or "".
// The answer is not sure if it depends on the state of the cluster.
func (d *dryRunner) judge(r *document.Resource, text string) (reason string, sure bool) {
	d.t.Helper()
	body, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		d.t.Fatal(err)
	}
	root, namespace := "/apis", ""
	if r.Group() == "" {
		root = "/api"
	}
	if r.Namespace() != "" {
		namespace = "namespaces/" + r.Namespace()
	}
	address := d.host + path.Join(root, r.APIVersion(), namespace, d.plurals[r.Kind()]) + "?dryRun=All&fieldValidation=Strict"
	response, err := d.http.Post(address, "application/json", strings.NewReader(string(body))) //nolint:noctx // the server ends with the test
	if err != nil {
		// The server drops the request for an indexed Job that has a successPolicy and no completions.
		d.t.Logf("no answer for a copy of %s: %v", r, err)
		return err.Error(), false
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		d.t.Fatal(err)
	}
	if response.StatusCode == http.StatusCreated {
		return "", true
	}
	var status struct{ Message string }
	if err := json.Unmarshal(answer, &status); err != nil {
		d.t.Fatal(err)
	}
	return status.Message, response.StatusCode == http.StatusBadRequest || response.StatusCode == http.StatusUnprocessableEntity
}
