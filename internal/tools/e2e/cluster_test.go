//go:build e2e

package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// A cluster is etcd and an API server on loopback. It has no controllers and no nodes.
type cluster struct {
	t           *testing.T
	dir, client string
}

const kubeconfig = `apiVersion: v1
kind: Config
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: certs/apiserver.crt}}]
users: [{name: admin, user: {token: %q}}]
contexts: [{name: test, context: {cluster: test, user: admin}}]
current-context: test
`

// startCluster returns an empty cluster that is ready, and stops it when the test ends.
// The flags are added to those of kube-apiserver.
func startCluster(t *testing.T, flags ...string) *cluster {
	t.Helper()
	etcd, apiserver := installed(t, "etcd"), installed(t, "kube-apiserver")
	c := &cluster{t: t, dir: t.TempDir(), client: installed(t, "kubectl")}
	ports, token := freePorts(t, 3), rand.Text()
	clients, peers := fmt.Sprintf("http://127.0.0.1:%d", ports[0]), fmt.Sprintf("http://127.0.0.1:%d", ports[1])
	key := writeFile(t, c.dir, "accounts.key", signingKey(t))
	writeFile(t, c.dir, "kubeconfig", fmt.Sprintf(kubeconfig, ports[2], token))

	etcdExited := serve(t, etcd, "--data-dir", filepath.Join(c.dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls", clients, "--advertise-client-urls", clients,
		"--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers, "--initial-cluster", "default="+peers)
	apiserverExited := serve(t, apiserver, append([]string{
		"--etcd-servers", clients,
		"--bind-address=127.0.0.1", fmt.Sprintf("--secure-port=%d", ports[2]),
		// The reconciler refuses to advertise a loopback address.
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--cert-dir", filepath.Join(c.dir, "certs"),
		"--token-auth-file", writeFile(t, c.dir, "tokens.csv", token+",admin,1,system:masters\n"),
		"--authorization-mode=RBAC",
		"--service-account-key-file", key, "--service-account-signing-key-file", key,
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-cluster-ip-range=10.0.0.0/24",
	}, flags...)...)

	c.eventually(func() error {
		select {
		case <-etcdExited:
			t.Fatal("etcd has exited")
		case <-apiserverExited:
			t.Fatal("kube-apiserver has exited")
		default:
		}
		_, err := c.try("get", "--raw=/readyz")
		return err
	})
	return c
}

func signingKey(t *testing.T) string {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}

// try runs kubectl as the administrator, without the user's own configuration or cache.
func (c *cluster) try(args ...string) (string, error) {
	own := []string{"--kubeconfig=kubeconfig", "--cache-dir=cache", "--request-timeout=30s"}
	return try(c.t, c.dir, c.client, slices.Concat(args, own)...)
}

// kubectl is try for a command that must succeed.
func (c *cluster) kubectl(args ...string) string {
	c.t.Helper()
	stdout, err := c.try(args...)
	if err != nil {
		c.t.Fatal(err)
	}
	return stdout
}

// eventually ends the test unless check passes within two minutes.
func (c *cluster) eventually(check func() error) {
	c.t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			c.t.Fatal(err)
		}
		time.Sleep(250 * time.Millisecond)
	}
}

// allows reports whether the authorizer lets a user do what the arguments of "kubectl auth can-i" say.
func (c *cluster) allows(user string, action ...string) bool {
	c.t.Helper()
	// kubectl exits with 1 both for a refusal and for a failure.
	answer, err := c.try(slices.Concat([]string{"auth", "can-i", "--as", user}, action)...)
	if err != nil && !strings.HasPrefix(answer, "no") {
		c.t.Fatal(err)
	}
	return err == nil
}
