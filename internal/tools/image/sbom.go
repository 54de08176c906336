package image

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// These are the parts of SPDX 2.3 that a Go binary can fill.
type (
	spdxDocument struct {
		SPDXVersion   string             `json:"spdxVersion"`
		DataLicense   string             `json:"dataLicense"`
		ID            string             `json:"SPDXID"`
		Name          string             `json:"name"`
		Namespace     string             `json:"documentNamespace"`
		CreationInfo  spdxCreation       `json:"creationInfo"`
		Packages      []spdxPackage      `json:"packages"`
		Relationships []spdxRelationship `json:"relationships"`
	}
	spdxCreation struct {
		Created  string   `json:"created"`
		Creators []string `json:"creators"`
	}
	spdxPackage struct {
		ID               string          `json:"SPDXID"`
		Name             string          `json:"name"`
		Version          string          `json:"versionInfo"`
		DownloadLocation string          `json:"downloadLocation"`
		FilesAnalyzed    bool            `json:"filesAnalyzed"`
		References       []spdxReference `json:"externalRefs"`
	}
	spdxReference struct {
		Category string `json:"referenceCategory"`
		Type     string `json:"referenceType"`
		Locator  string `json:"referenceLocator"`
	}
	spdxRelationship struct {
		From string `json:"spdxElementId"`
		Type string `json:"relationshipType"`
		To   string `json:"relatedSpdxElement"`
	}
)

// sbom lists the modules that are linked into binary, and its standard library.
func (s Spec) sbom(binary []byte) ([]byte, error) {
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return nil, fmt.Errorf("list the program's modules: %w", err)
	}
	doc := spdxDocument{
		SPDXVersion: "SPDX-2.3",
		DataLicense: "CC0-1.0",
		ID:          "SPDXRef-DOCUMENT",
		Name:        s.Name,
		// SPDX wants a unique name here, and a random one would change the image's digest.
		Namespace:    fmt.Sprintf("https://krmpipe.dev/spdx/%s/%s/%x", s.Name, s.Version, sha256.Sum256(binary)),
		CreationInfo: spdxCreation{Created: s.Created.Format(time.RFC3339), Creators: []string{"Tool: krmpipe-" + s.Version}},
	}
	program := doc.add(doc.ID, "DESCRIBES", info.Main.Path, s.Version)
	// Experiments follow the version, after a space.
	goVersion, _, _ := strings.Cut(strings.TrimPrefix(info.GoVersion, "go"), " ")
	doc.add(program, "DEPENDS_ON", "stdlib", goVersion)
	for _, module := range info.Deps {
		// A replacement by a folder has no version, and its path is the builder's own.
		if r := module.Replace; r != nil && strings.HasPrefix(r.Version, "v") {
			module = r
		}
		doc.add(program, "DEPENDS_ON", module.Path, module.Version)
	}
	return json.Marshal(doc)
}

// add records a module and how the element from relates to it, and returns its identifier.
func (d *spdxDocument) add(from, relation, path, version string) string {
	id := fmt.Sprintf("SPDXRef-Package-%d", len(d.Packages))
	d.Packages = append(d.Packages, spdxPackage{
		ID: id, Name: path, Version: version, DownloadLocation: "NOASSERTION",
		References: []spdxReference{{"PACKAGE-MANAGER", "purl", "pkg:golang/" + path + "@" + url.QueryEscape(version)}},
	})
	d.Relationships = append(d.Relationships, spdxRelationship{from, relation, id})
	return id
}
