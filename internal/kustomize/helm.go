package kustomize

import (
	"cmp"
	"os/exec"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

const helmProgram = "helm"

// mayRunHelm reports whether the user has Helm, and lets programs run.
func (g *Graph) mayRunHelm() bool {
	if !g.allowed.Steps.Runner.AllowExec {
		return false
	}
	_, err := exec.LookPath(helmProgram)
	return err == nil
}

// configureHelm configures kustomize's own generator, which calls the user's Helm. kustomize
// would pull a chart into the repository; here it goes among the fetched files.
func (s *step) configureHelm(plugin resmap.Configurable) error {
	if !s.partly || !s.graph.mayRunHelm() {
		return s.leaveOut(errHelm)
	}
	var config struct {
		types.HelmGlobals
		types.HelmChart
	}
	if err := yaml.Unmarshal(s.config, &config); err != nil {
		return err
	}
	chart := chartFolder(s.layer.Kustomization, config.ChartHome, config.HelmChart)
	if !s.graph.Repository.IsDir(chart) && (config.Repo != "" || s.graph.Repository.InAbsentSubmodule(chart)) {
		if s.graph.allowed.Fetcher == nil || config.Repo == "" {
			return s.leaveOut(errRemote)
		}
		s.download = s.graph.allowed.Fetcher.place(config.Repo + " " + config.Name + " " + config.Version)
		config.ChartHome = s.download.path
	}
	text, err := yaml.Marshal(config)
	if err != nil {
		return err
	}
	general := *s.helpers.GeneralConfig()
	general.HelmConfig = types.HelmConfig{Enabled: true, Command: helmProgram}
	return plugin.Config(resmap.NewPluginHelpers(s.helpers.Loader(), s.helpers.Validator(), s.helpers.ResmapFactory(), &general), text)
}

// chartFolder returns where kustomize looks for a chart of k.
func chartFolder(k *Kustomization, home string, chart types.HelmChart) string {
	dir := cmp.Or(home, types.HelmDefaultHome)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(k.Dir, dir)
	}
	if chart.Repo != "" && chart.Version != "" {
		dir = filepath.Join(dir, chart.Name+"-"+chart.Version)
	}
	return filepath.Join(dir, chart.Name)
}

// chartFolders returns where the charts of k would be, if Helm may run.
func (g *Graph) chartFolders(k *Kustomization) []string {
	decoded, err := g.decode(k.Data)
	if err != nil || len(decoded.HelmCharts) == 0 || !g.mayRunHelm() {
		return nil
	}
	var dirs []string
	for _, chart := range decoded.HelmCharts {
		dirs = append(dirs, chartFolder(k, cmp.Or(decoded.HelmGlobals, &types.HelmGlobals{}).ChartHome, chart))
	}
	return dirs
}
