package builtin

import (
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

func admissionChecks() table {
	const group = "admissionregistration.k8s.io/v1."
	conditions := at("matchConditions", maxEntries(64), unique("name"))
	webhook := []check{
		required("name", "clientConfig", "sideEffects", "admissionReviewVersions"),
		at("name", form(253, "be a domain name of at least three parts, such as check.example.com", passesAt(validation.IsFullyQualifiedName))),
		at("sideEffects", among("None", "NoneOnDryRun")),
		at("timeoutSeconds", between(1, 30)),
		at("admissionReviewVersions[]", letterLabel), at("admissionReviewVersions", unique(), knownReviewVersion),
		conditions, webhookExpressions,
	}
	rule := all(
		required("operations", "apiGroups", "apiVersions", "resources"),
		at("operations apiGroups apiVersions", aloneIfPresent("*")),
		at("apiVersions[] resources[]", notEmpty),
		at("resources", aloneIfPresent("*/*"), wildcardsStandAlone),
	)
	policy := all(required("matchConstraints.resourceRules"), conditions, policyExpressions)
	binding := all(required("policyName"), at("policyName", subdomain))
	return table{
		group + "ValidatingWebhookConfiguration": {at("webhooks", unique("name"))},
		group + "MutatingWebhookConfiguration":   {at("webhooks", unique("name"))},
		group + "ValidatingWebhook":              webhook,
		group + "MutatingWebhook":                webhook,
		group + "WebhookClientConfig":            {oneOf("service", "url"), at("url", webhookURL)},
		group + "ServiceReference":               {required("name", "namespace"), at("port", portNumber), at("path", webhookPath)},
		group + "RuleWithOperations":             {rule},
		group + "NamedRuleWithOperations":        {rule, at("resourceNames", unique()), at("resourceNames[]", pathSegment)},
		group + "MatchCondition":                 {required("name", "expression"), at("name", qualified)},

		group + "ValidatingAdmissionPolicy": {required("spec")},
		group + "ValidatingAdmissionPolicySpec": {
			policy, anyOf("validations", "auditAnnotations"), at("auditAnnotations", maxEntries(20), unique("key")),
		},
		group + "MutatingAdmissionPolicy":     {required("spec")},
		group + "MutatingAdmissionPolicySpec": {policy, required("mutations", "reinvocationPolicy")},
		group + "Mutation": {
			required("patchType"), exclusive("applyConfiguration", "jsonPatch"),
			when(is("patchType", "ApplyConfiguration"), required("applyConfiguration.expression")),
			when(is("patchType", "JSONPatch"), required("jsonPatch.expression")),
		},
		group + "ParamKind": {
			required("apiVersion", "kind"),
			at("apiVersion", form(unlimited, "be a version, or a group and a version", matches(`^([a-z0-9]([-.a-z0-9]*[a-z0-9])?/)?[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`))),
			at("kind", form(63, "be the name of a kind", inAnyCase(passes(validation.IsDNS1035Label)))),
		},
		group + "Variable": {required("name", "expression"), at("name", form(unlimited, "be an identifier of CEL", matches(`^[A-Za-z_]\w*$`)))},
		group + "Validation": {
			required("expression"), at("reason", among("Forbidden", "Invalid", "RequestEntityTooLarge", "Unauthorized")),
			at("message", form(unlimited, "be one line", func(text string) bool { return !strings.ContainsAny(strings.TrimSpace(text), "\r\n") })),
		},
		group + "AuditAnnotation": {required("key", "valueExpression"), at("key", labelValue)},

		group + "ValidatingAdmissionPolicyBinding": {required("spec")},
		group + "ValidatingAdmissionPolicyBindingSpec": {
			binding, required("validationActions"),
			at("validationActions", unique(), func(actions value) {
				if slices.Contains(actions.texts(), "Deny") && slices.Contains(actions.texts(), "Warn") {
					actions.invalid("not hold both Deny and Warn")
				}
			}),
		},
		group + "MutatingAdmissionPolicyBinding":     {required("spec")},
		group + "MutatingAdmissionPolicyBindingSpec": {binding},
		group + "ParamRef": {
			oneOf("name", "selector"), at("name", pathSegment),
			required("parameterNotFoundAction"), at("parameterNotFoundAction", among("Allow", "Deny")),
		},
	}
}

var (
	webhookURL = form(unlimited, "be https://HOST/PATH, with no user, query or fragment", func(text string) bool {
		u, err := url.Parse(text)
		return err == nil && u.Scheme == "https" && u.Host != "" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
	})
	webhookPath = form(unlimited, `start with "/", and have only lower-case letters, digits, and inner hyphens and dots between its slashes`, func(text string) bool {
		segments := strings.Split(strings.TrimSuffix(text, "/"), "/")
		return segments[0] == "" && !slices.ContainsFunc(segments[1:], func(segment string) bool { return !isSubdomain(segment) })
	})
)

func knownReviewVersion(versions value) {
	if !slices.Contains(versions.texts(), "v1") && !slices.Contains(versions.texts(), "v1beta1") && versions.o.Sound(versions.node) {
		versions.invalid(`hold "v1" or "v1beta1"`)
	}
}

// wildcardsStandAlone reports a resource that an earlier entry covers, as the server minds their order.
func wildcardsStandAlone(resources value) {
	seen := map[string]bool{}
	var lastWhole value
	for entry := range resources.items() {
		resource, sub, hasSub := strings.Cut(entry.text(), "/")
		if !hasSub {
			lastWhole = entry
		} else if seen[resource+"/*"] || seen["*/"+sub] {
			entry.invalid("not repeat what a wildcard before it covers")
		}
		seen[entry.text()] = true
	}
	if seen["*"] && lastWhole.text() != "*" {
		lastWhole.invalid(`not repeat what "*" covers`)
	}
}
