// Package e2e tests the built programs against real ones, such as a Kubernetes API server.
//
// Its tests need the build tag e2e; run them with "make e2e". Our programs are taken from bin/,
// and all others from PATH. A test that lacks one is skipped, or fails when CI is "true".
package e2e
