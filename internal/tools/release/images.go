package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/tools/image"
	"github.com/krmpipe/krmpipe/internal/version"
)

func imagePlatforms() []string { return []string{"linux/amd64", "linux/arm64"} }

// layoutCommand returns a command with the flag that says where the layouts are.
func layoutCommand(use, short string, run func(cmd *cobra.Command, dir string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	dir := cmd.Flags().String("dir", "dist/images", "the folder that holds one OCI layout for each program")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return run(cmd, *dir) }
	return cmd
}

func imagesCommand() *cobra.Command {
	var platforms []string
	var tag string
	cmd := layoutCommand("images", "Write an OCI layout for each function and for krmpipe", func(cmd *cobra.Command, dir string) error {
		images, err := buildImages(cmd, platforms, tag)
		if err != nil {
			return err
		}
		for _, img := range images {
			digest, err := img.Index.Digest()
			if err != nil {
				return err
			}
			if err := img.Write(dir); err != nil {
				return err
			}
			// Stdout is kept for what push prints, since "make push" runs both.
			fmt.Fprintln(cmd.ErrOrStderr(), filepath.Join(dir, img.Name), digest)
		}
		return nil
	})
	cmd.Flags().StringSliceVar(&platforms, "platforms", imagePlatforms(), "the platforms to build")
	cmd.Flags().StringVar(&tag, "version", version.Version, "the version of the programs, and the tag of their images")
	return cmd
}

// buildImages builds all before any is written, so that a failure leaves the old set whole.
func buildImages(cmd *cobra.Command, platforms []string, tag string) ([]*image.Image, error) {
	created, compiled, err := compileRelease(cmd, platforms, imagePlatforms(), tag)
	if err != nil {
		return nil, err
	}
	var images []*image.Image
	for _, p := range programs() {
		spec := image.Spec{Name: p.name, Description: p.description, Version: tag, Created: created, MaxSize: p.maxSize, Binaries: map[string][]byte{}}
		for target, binaries := range compiled {
			spec.Binaries[target.arch] = binaries[p.name]
		}
		img, err := image.Build(spec)
		if err != nil {
			return nil, err
		}
		images = append(images, img)
	}
	return images, nil
}

func loadCommand() *cobra.Command {
	return layoutCommand("load", "Load the layouts into the engine that KRM_FN_RUNTIME names", func(cmd *cobra.Command, dir string) error {
		// The default and the folding of case are kpt's.
		engine := strings.ToLower(cmp.Or(os.Getenv("KRM_FN_RUNTIME"), "docker"))
		if !slices.Contains([]string{"docker", "podman", "nerdctl"}, engine) {
			return fmt.Errorf("KRM_FN_RUNTIME is %q, not docker, podman or nerdctl", engine)
		}
		if _, err := exec.LookPath(engine); err != nil {
			return fmt.Errorf("%s is not on PATH; KRM_FN_RUNTIME chooses docker, podman or nerdctl", engine)
		}
		return eachImage(cmd, dir, func(img *image.Image) (string, error) {
			names, err := img.Load(cmd.Context(), engine, runtime.GOARCH)
			return strings.Join(names, "\n"), err
		})
	})
}

func pushCommand() *cobra.Command {
	var prefix string
	cmd := layoutCommand("push", "Publish the layouts, and print name:version@digest for each", func(cmd *cobra.Command, dir string) error {
		if prefix == "" {
			return errors.New("say where to publish: --prefix registry.example.com/team")
		}
		if err := image.CheckPrefix(prefix); err != nil {
			return err
		}
		return eachImage(cmd, dir, func(img *image.Image) (string, error) { return img.Push(cmd.Context(), prefix) })
	})
	cmd.Flags().StringVar(&prefix, "prefix", "", "the registry and path to publish under")
	return cmd
}

// eachImage opens every program's layout, then calls send on each and prints what it returns.
func eachImage(cmd *cobra.Command, dir string, send func(*image.Image) (string, error)) error {
	var images []*image.Image
	for _, p := range programs() {
		img, err := image.Read(filepath.Join(dir, p.name))
		if err != nil {
			return fmt.Errorf("%w; run make images", err)
		}
		images = append(images, img)
	}
	for _, img := range images {
		text, err := send(img)
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), text)
	}
	return nil
}
