package builtin

import (
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // an image has no zones of its own

	"github.com/robfig/cron/v3"
)

func jobChecks() table {
	return table{
		"batch/v1.Job": {
			required("spec"),
			when(isTrue("spec.manualSelector"), required("spec.selector"), at("spec", selectsTemplate)),
			when(isNotTrue("spec.manualSelector"), at("metadata.name", maxLength(63))), // it becomes a label of the pods
			forbidden(isNotTrue("spec.manualSelector"), "spec.selector.matchLabels"),
		},
		"batch/v1.JobSpec": {
			required("template.spec.restartPolicy"),
			at("template.spec.restartPolicy", among("OnFailure", "Never")),
			at("parallelism completions activeDeadlineSeconds backoffLimit ttlSecondsAfterFinished backoffLimitPerIndex maxFailedIndexes", natural),
			at("managedBy", maxLength(63), domainPath),
			when(is("completionMode", "Indexed"),
				when(has("parallelism"), required("completions")), at("parallelism", between(0, 100_000)), ordered("maxFailedIndexes", "completions")),
			forbidden(isNot("completionMode", "Indexed"), "backoffLimitPerIndex", "successPolicy"),
			forbidden(lacks("backoffLimitPerIndex"), "maxFailedIndexes"),
			forbidden(is("template.spec.restartPolicy", "OnFailure"), "podFailurePolicy"),
			forbidden(is("podReplacementPolicy", "TerminatingOrFailed"), "podFailurePolicy"),
			mountsHaveVolumes("template.spec"), failureRulesFitJob, successRulesFitJob,
		},
		"batch/v1.PodFailurePolicy":     {at("rules", maxEntries(20))},
		"batch/v1.PodFailurePolicyRule": {required("action"), oneOf("onExitCodes", "onPodConditions"), at("onPodConditions", maxEntries(20))},
		"batch/v1.PodFailurePolicyOnExitCodesRequirement": {
			required("operator", "values"), at("values", maxEntries(255), unique()), exitCodesAscend,
		},
		"batch/v1.PodFailurePolicyOnPodConditionsPattern": {
			required("type"), at("type", qualified), when(isNot("status", ""), at("status", among("True", "False", "Unknown"))),
		},
		"batch/v1.SuccessPolicy": {required("rules"), at("rules", maxEntries(20))},
		"batch/v1.SuccessPolicyRule": {
			anyOf("succeededIndexes", "succeededCount"), at("succeededCount", natural),
			at("succeededIndexes", form(64<<10, `list indexes and ranges, as in "0,2-4"`, matches(`^(\d+(-\d+)?(,\d+(-\d+)?)*)?$`))),
		},

		"batch/v1.CronJob": {required("spec")},
		"batch/v1.CronJobSpec": {
			required("schedule", "jobTemplate.spec"),
			at("schedule", schedule), at("timeZone", timeZone),
			at("startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit", natural),
			at("jobTemplate.spec.selector", func(v value) { v.conflict("which Kubernetes makes for each Job itself") }),
		},
	}
}

var (
	schedule = all(
		since(29, form(unlimited, "not name a zone; set timeZone instead", func(text string) bool { return !strings.Contains(text, "TZ") })),
		form(unlimited, `give minute, hour, day of month, month and day of week, as in "30 2 * * 1-5", or be a word such as @daily`, func(text string) bool {
			if strings.Contains(text, "TZ") {
				return true // the parser panics on some of these
			}
			_, err := cron.ParseStandard(text)
			return err == nil
		}),
	)

	isZoneName = matches(`^[A-Za-z][\w+-]*(/[A-Za-z][\w+-]*)*$`)
	timeZone   = form(unlimited, "be a zone of the tz database, such as Etc/UTC or Europe/Paris", func(name string) bool {
		if !isZoneName(name) || strings.EqualFold(name, "Local") {
			return false
		}
		_, err := time.LoadLocation(name)
		return err == nil
	})
)

func exitCodesAscend(requirement value) {
	var previous value
	for code := range requirement.key("values").items() {
		n, ok := code.integer()
		if ok && n == 0 && requirement.key("operator").text() == "In" {
			code.invalid("not be 0, which is no failure")
		}
		if ok && n < previous.integerOr(n) {
			code.invalid("be greater than the code before it")
		}
		previous = code
	}
}

func failureRulesFitJob(spec value) {
	for rule := range spec.each("podFailurePolicy.rules[]") {
		names := containerNames(spec.get("template.spec"))
		rule.get("onExitCodes.containerName").declaredIn(spec, "container", names, "template.spec.containers", "template.spec.initContainers")
		if rule.key("action").text() == "FailIndex" {
			required("backoffLimitPerIndex")(spec)
		}
	}
}

func successRulesFitJob(spec value) {
	completions, ok := spec.key("completions").integer()
	for rule := range spec.each("successPolicy.rules[]") {
		if count := rule.key("succeededCount"); ok && count.integerOr(0) > completions {
			count.invalid("be at most completions, which is %d", completions)
		}
		indexes := rule.key("succeededIndexes")
		last, err := strconv.ParseInt(indexes.text()[strings.LastIndexAny(indexes.text(), ",-")+1:], 10, 64)
		if ok && err == nil && last >= completions {
			indexes.invalid("stay below completions, which is %d", completions)
		}
	}
}
