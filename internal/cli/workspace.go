package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// configuring holds the flags of a command that works on the units of a repository.
type configuring struct{ configFile, namespace, kubernetesVersion string }

func (c *configuring) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.configFile, "config", "", "the configuration `FILE` (default: the nearest "+config.Name+")")
	cmd.Flags().StringVarP(&c.namespace, "namespace", "n", "", "the `NAMESPACE` that the applier gives to objects that have none")
	cmd.Flags().StringVar(&c.kubernetesVersion, "kubernetes-version", "", "the `RELEASE` of the cluster, such as 1.34 (default: any that is supported)")
}

// A workspace is the repository around some paths, with its configuration.
type workspace struct {
	repository *repository.Repository
	config     *config.Config
	// faults are those of the configuration. After an error among them, the command cannot do its job.
	faults []finding.Finding
}

func (c *configuring) openWorkspace(a *app, paths []string) (*workspace, error) {
	if c.namespace != "" && !kinds.ValidNamespace(c.namespace) {
		return nil, fmt.Errorf("%q is not a namespace; %s", c.namespace, kinds.NamespaceHint(c.namespace))
	}
	release, ok := kinds.ParseRelease(c.kubernetesVersion)
	if !ok && c.kubernetesVersion != "" {
		return nil, fmt.Errorf("--kubernetes-version must be %s, and is %q", kinds.ReleaseForm, c.kubernetesVersion)
	}
	r, err := repository.Open(paths)
	if err != nil {
		return nil, err
	}
	w := &workspace{repository: r}
	name := cmp.Or(c.configFile, config.Find(commonFolder(orHere(paths))))
	w.config, w.faults = config.Read(name, c.configFile != "", r.Named, a.rules().IDs())
	w.config.Override(c.namespace, release)
	return w, nil
}
