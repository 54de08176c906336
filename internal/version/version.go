// Package version gives the version of krmpipe and its functions.
package version

// Version is the release that this source is. It is a variable only so that the linker can
// replace it: -ldflags='-X github.com/krmpipe/krmpipe/internal/version.Version=v1.2.3'.
var Version = "v0.1.0"
