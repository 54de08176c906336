package function

import "github.com/krmpipe/krmpipe/pkg/kinds"

// KubernetesVersion is the configuration key that states the release of the cluster.
const KubernetesVersion = "kubernetesVersion"

// Release returns the release under [KubernetesVersion], or 0.
func (s Settings) Release() kinds.Release {
	text := s.Text(KubernetesVersion)
	release, ok := kinds.ParseRelease(text)
	if !ok && text != "" {
		s.Invalid(KubernetesVersion, kinds.ReleaseForm)
	}
	return release
}
