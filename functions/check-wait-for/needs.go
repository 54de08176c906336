package checkwaitfor

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

var (
	job   = kinds.GroupKind{Group: "batch", Kind: "Job"}
	claim = kinds.GroupKind{Kind: "PersistentVolumeClaim"}
)

// A need is an object of the input without which a workload's pods cannot start.
type need struct {
	*object
	// name is where the workload names it.
	name *document.Node
}

func (c *checker) needsOf(o *object, pod *document.Node) []need {
	var needs []need
	add := func(kind string, source *document.Node, key string) {
		name := document.Get(source, key)
		if optional, _ := document.ParseBool(document.Text(source, "optional")); name == nil || optional {
			return
		}
		other := c.byID[index.ID{GroupKind: kinds.GroupKind{Kind: kind}, Namespace: o.id.Namespace, Name: name.Value}]
		if other != nil && !slices.ContainsFunc(needs, func(n need) bool { return n.object == other }) {
			needs = append(needs, need{other, name})
		}
	}
	account := "serviceAccountName"
	if document.Text(pod, account) == "" {
		account = "serviceAccount"
	}
	// Every namespace gets a default account by itself.
	if document.Text(pod, account) != "default" {
		add("ServiceAccount", pod, account)
	}
	for _, container := range slices.Concat(document.Items(pod, "initContainers"), document.Items(pod, "containers")) {
		for _, env := range document.Items(container, "env") {
			add("ConfigMap", document.Get(env, "valueFrom", "configMapKeyRef"), "name")
			add("Secret", document.Get(env, "valueFrom", "secretKeyRef"), "name")
		}
		for _, env := range document.Items(container, "envFrom") {
			add("ConfigMap", document.Get(env, "configMapRef"), "name")
			add("Secret", document.Get(env, "secretRef"), "name")
		}
	}
	for _, volume := range document.Items(pod, "volumes") {
		add("Secret", document.Get(volume, "secret"), "secretName")
		add(claim.Kind, document.Get(volume, "persistentVolumeClaim"), "claimName")
		for _, source := range append([]*document.Node{volume}, document.Items(volume, "projected", "sources")...) {
			add("ConfigMap", document.Get(source, "configMap"), "name")
			add("Secret", document.Get(source, "secret"), "name")
		}
	}
	return needs
}

// checkNeeds reports what is awaited before something that it needs is applied.
func (c *checker) checkNeeds() {
	consumers := map[*object][]*object{}
	for _, o := range c.objects {
		pod := kinds.PodSpec(o.Resource)
		if pod == nil {
			continue
		}
		c.checkHeld(o)
		for _, n := range c.needsOf(o, pod) {
			if n.id.GroupKind == claim {
				consumers[n.object] = append(consumers[n.object], o)
			}
			if o.id.Kind == "CronJob" || document.Text(o.Root, "spec", "replicas") == "0" {
				continue
			}
			c.checkHookNeed(o, n)
			// A Job counts as ready once it has started, so it holds up no stage.
			if n.stage > o.stage && !o.stageUnknown && o.id.GroupKind != job {
				c.Report(o.Resource, n.name, ruleDeadlock.New("%s needs %s, which kpt applies only in a later stage, so a first install hangs", o, n.object).
					WithHint("add %q to its depends-on", n.id))
			}
		}
		for _, template := range document.Items(o.Root, "spec", "volumeClaimTemplates") {
			name := strings.Join([]string{document.Text(template, "metadata", "name"), o.id.Name, "0"}, "-")
			if first := c.byID[index.ID{GroupKind: claim, Namespace: o.id.Namespace, Name: name}]; first != nil {
				consumers[first] = append(consumers[first], o)
			}
		}
	}
	c.checkLazyClaims(consumers)
}

// checkHeld reports a workload that is created in a state which never counts as ready.
func (c *checker) checkHeld(o *object) {
	key := "paused"
	if o.id.GroupKind == job {
		key = "suspend"
	}
	n := document.Get(o.Root, "spec", key)
	if held, _ := document.ParseBool(document.Text(n)); held && (o.id.GroupKind == job || o.id.Kind == "Deployment") {
		c.Report(o.Resource, n, ruleDeadlock.New("%s is created with %s set, so kpt live apply waits for it for ever", o, key).
			WithHint("remove %s, or apply with --reconcile-timeout", key))
	}
}

// checkLazyClaims reports claims that bind only once a pod uses them, and are awaited before any does.
func (c *checker) checkLazyClaims(consumers map[*object][]*object) {
	lazy := map[string]bool{}
	const unnamed = "\x00"
	for _, o := range c.objects {
		if o.id.Kind == "StorageClass" && document.Text(o.Root, "volumeBindingMode") == "WaitForFirstConsumer" {
			lazy[o.id.Name] = true
			lazy[unnamed] = lazy[unnamed] || document.Text(o.annotation("storageclass.kubernetes.io/is-default-class")) == "true"
		}
	}
	for _, o := range c.objects {
		if o.id.GroupKind != claim {
			continue
		}
		class, name := document.Get(o.Root, "spec", "storageClassName"), unnamed
		if document.TypeOf(class) != document.Null {
			name = class.Value
		}
		if !lazy[name] || document.Text(o.Root, "spec", "volumeName") != "" {
			continue
		}
		users := consumers[o]
		switch {
		case len(users) == 0:
			c.Report(o.Resource, class, ruleDeadlock.New("%s binds only when a pod uses it, and none here does, so kpt live apply waits for ever", o).
				WithHint("apply it together with a workload that mounts it"))
		case !o.stageUnknown && !slices.ContainsFunc(users, func(user *object) bool { return user.stage <= o.stage }):
			c.Report(o.Resource, class, ruleDeadlock.New("%s binds only when a pod uses it, but kpt holds back %s until then", o, users[0]).
				WithHint("remove the dependency on the claim, so that both are applied in one stage"))
		case !slices.ContainsFunc(users, func(user *object) bool { return !argoBefore(o, user) }):
			c.Report(o.Resource, class, ruleHookOrder.New("%s binds only when a pod uses it, but Argo CD holds back %s until then", o, users[0]).
				WithHint("give both the same hook and sync-wave"))
		}
	}
}
