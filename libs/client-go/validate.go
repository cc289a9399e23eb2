package freshet

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// These rules repeat the scheduler's, so that a caller who does not wait also learns of a mistake. The fixtures
// in libs/client keep the two alike.

const (
	maxDaysAhead     = 400
	maxTimerIDLength = 256

	dnsLabel    = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`
	labelWord   = `[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?`
	labelKey    = `([a-z0-9][a-z0-9.-]{0,252}/)?` + labelWord
	labelValue  = ` ?(` + labelWord + `)? ?`
	labelValues = `\(` + labelValue + `(,` + labelValue + `)*\)`
	comparison  = ` ?(==?|!=)` + labelValue + `| (in|notin) ?` + labelValues + `| ?[<>] ?\d+`
	requirement = ` ?(! ?` + labelKey + `|` + labelKey + `(` + comparison + `)?) ?`
)

var (
	namespaceName = nameRule{regexp.MustCompile(`^` + dnsLabel + `$`), 63}
	objectName    = nameRule{regexp.MustCompile(`^` + dnsLabel + `(\.` + dnsLabel + `)*$`), 253}
	labelSelector = regexp.MustCompile(`^` + requirement + `(,` + requirement + `)*$`)
	secretSyncs   = regexp.MustCompile(`(?i)^(secretsyncs?)?$`)
)

func (r Request) validate(now time.Time) error {
	return cmp.Or(
		checkText(r.ID, r.Kind, r.TimerID, r.Version, r.Reason, r.Requester, r.RequestID),
		r.checkTarget(),
		checkSelector(r.Selector),
		objectName.check("name", r.Name),
		objectName.check("backend", r.Backend),
		objectName.check("clusterBackend", r.ClusterBackend),
		namespaceName.check("namespace", r.Namespace),
		checkTimerID(r.TimerID),
		checkTime(r.At, now),
	)
}

func (r CancelRequest) validate() error {
	if r.TimerID == "" {
		return invalid("no timerId; give that of the request to cancel")
	}
	return cmp.Or(
		checkText(r.TimerID, r.Reason, r.Requester, r.RequestID),
		namespaceName.check("namespace", r.Namespace),
		checkTimerID(r.TimerID),
	)
}

func (r Request) checkTarget() error {
	const choices = "name, id, selector, backend, clusterBackend"
	targets := 0
	for _, target := range []string{r.Name, r.ID, r.Selector, r.Backend, r.ClusterBackend} {
		if target != "" {
			targets++
		}
	}
	switch {
	case targets == 0:
		return invalid("no target, or an empty one; give one of %s", choices)
	case targets > 1:
		return invalid("several targets; give exactly one of %s", choices)
	case r.Namespace == "" && r.Backend != "":
		return invalid("backend needs a namespace; set Namespace")
	case r.Namespace == "" && r.Name != "" && secretSyncs.MatchString(r.Kind):
		return invalid("name needs a namespace; set Namespace")
	}
	return nil
}

type nameRule struct {
	pattern   *regexp.Regexp
	maxLength int
}

func (rule nameRule) check(field, name string) error {
	if name == "" || len(name) <= rule.maxLength && rule.pattern.MatchString(name) {
		return nil
	}
	return invalid("%s: %.80q is not a Kubernetes name; use lower-case letters, digits and '-'", field, name)
}

func checkSelector(selector string) error {
	if selector == "" || labelSelector.MatchString(strings.Join(strings.Fields(selector), " ")) {
		return nil
	}
	return invalid(`selector: %.80q is not a label selector; write it like "app=shop,tier in (web,db),!test"`, selector)
}

func checkTimerID(id string) error {
	// The scheduler counts UTF-16 code units.
	if length := len(utf16.Encode([]rune(id))); length > maxTimerIDLength {
		return invalid("timerId has %d characters; shorten it to at most %d", length, maxTimerIDLength)
	}
	return nil
}

func checkTime(at, now time.Time) error {
	if at.Sub(now) > maxDaysAhead*24*time.Hour {
		return invalid("at: %s is over %d days ahead; ask nearer the time", at.Format(time.RFC3339), maxDaysAhead)
	}
	return nil
}

// checkText refuses what encoding/json would silently turn into other text, and so into another id.
func checkText(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return invalid("%.80q is not UTF-8; encode it, for example in hex", text)
		}
	}
	return nil
}
