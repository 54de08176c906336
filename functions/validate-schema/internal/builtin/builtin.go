// Package builtin judges objects of the kinds that Kubernetes itself serves.
//
// One walk compares an object with its schema from package kinds. The API server's further demands
// stand in tables, which give the checks for each type of that schema, such as "v1.Probe". They
// follow the packages pkg/apis/*/validation of Kubernetes, and `make e2e` compares them with a real server.
package builtin

import (
	"maps"
	"sync"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A table gives the checks for each type by its name. They run in order, after those of the type's fields.
type table map[string][]check

var checksByType = sync.OnceValue(func() table {
	all := table{}
	for _, part := range []table{
		selectorChecks(), podChecks(), containerChecks(), securityChecks(), resourceChecks(), schedulingChecks(), volumeChecks(),
		workloadChecks(), jobChecks(), autoscalerChecks(), serviceChecks(), networkChecks(), dataChecks(), storageChecks(),
		quotaChecks(), roleChecks(), admissionChecks(), flowChecks(), deviceChecks(), clusterChecks(),
	} {
		maps.Copy(all, part)
	}
	// These versions differ from their successors in name only.
	all["batch/v1beta1.CronJob"], all["batch/v1beta1.CronJobSpec"] = all["batch/v1.CronJob"], all["batch/v1.CronJobSpec"]
	all["policy/v1beta1.PodDisruptionBudgetSpec"] = all["policy/v1.PodDisruptionBudgetSpec"]
	return all
})

// Check judges an object of a built-in kind, its metadata included.
func Check(o *rules.Object) {
	if !served(o) {
		return
	}
	o.Schema = (*kinds.Catalog)(nil).Schema(o.APIVersion(), o.Kind())
	if o.Schema == nil {
		return // an old version, whose fields the tables no longer have
	}
	leaveToOthers(o)
	root := value{o, o.Root, o.Schema}
	walk(root, checksByType())
	checkMetadata(root, namingOf(o.Kind()))
	builtinFinalizers()(root)
}

// CheckMetadata judges the metadata of a custom resource: its fields, name, labels and annotations.
func CheckMetadata(o *rules.Object) {
	o.Schema = objectSchema()
	leaveToOthers(o)
	walk(value{o, document.Get(o.Root, "metadata"), kinds.Metadata()}, nil)
	names := looseNaming // all that is sure of a kind that an aggregated server may serve, as OpenShift's do
	if hasCRD(o) {
		names = usualNaming
	}
	checkMetadata(value{o, o.Root, objectSchema()}, names)
}

func hasCRD(o *rules.Object) bool {
	gk, known := kinds.Of(o.Resource), o.Pass.Known
	return len(known.Configured.Of(gk))+len(known.Repository.Of(gk)) > 0 || o.Pass.Index().Kinds().CRD(gk) != nil
}

// objectSchema is that of some kind, for the sake of its metadata.
var objectSchema = sync.OnceValue(func() *kinds.Schema { return (*kinds.Catalog)(nil).Schema("v1", "ConfigMap") })
