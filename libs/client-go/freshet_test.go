package freshet_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	freshet "freshet.dev/client-go"
	. "freshet.dev/client-go/internal/testenv"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The tests of this file run against the whole of Freshet.

// tenant is a namespace with the SecretSync db, whose backend gives a new password at each read.
type tenant struct {
	namespace string
	kube      client.Client
	isDown    atomic.Bool
}

func newTenant(t *testing.T) *tenant {
	tenant := &tenant{}
	tenant.namespace, tenant.kube = Namespace(t)
	var reads atomic.Int32
	driver := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) {
		if tenant.isDown.Load() {
			response.WriteHeader(http.StatusNotFound)
			return
		}
		fmt.Fprintf(response, `{"data": {"password": "read-%d"}}`, reads.Add(1))
	}))
	t.Cleanup(driver.Close)

	create := func(kind, name, spec string) *unstructured.Unstructured {
		var object unstructured.Unstructured
		const form = `{"apiVersion": "freshet.dev/v1", "kind": %q, "metadata": {"name": %q}, "spec": %s}`
		Check(object.UnmarshalJSON(fmt.Appendf(nil, form, kind, name, spec)))
		Check(tenant.kube.Create(t.Context(), &object))
		return &object
	}
	create("SecretBackend", "driver", fmt.Sprintf(`{"driver": {"url": %q}}`, driver.URL))
	sync := create("SecretSync", "db", `{"sources": [{"backend": "driver", "key": "db"}], "refresh": {"interval": "never"}}`)
	Until(t, "db is synced", func() bool {
		Check(tenant.kube.Get(t.Context(), client.ObjectKeyFromObject(sync), sync))
		lastSync, _, _ := unstructured.NestedString(sync.Object, "status", "lastSync")
		return lastSync != ""
	})
	return tenant
}

func (tenant *tenant) password(t *testing.T) string {
	var secret corev1.Secret
	Check(tenant.kube.Get(t.Context(), client.ObjectKey{Name: "db"}, &secret))
	return string(secret.Data["password"])
}

func testContext(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), Timeout)
	t.Cleanup(cancel)
	return ctx
}

func wantOutcome(t *testing.T, err error, want freshet.Outcome) {
	t.Helper()
	if failure, ok := errors.AsType[*freshet.WaitError](err); !ok || failure.Outcome != want {
		t.Fatalf("got %v, want the outcome %s", err, want)
	}
}

func TestAProducersRequestChangesTheSecretAndASubscriberHearsIt(t *testing.T) {
	t.Parallel()
	tenant, ctx := newTenant(t), testContext(t)
	before := tenant.password(t)
	filter := freshet.EventOptions{Types: []freshet.EventType{freshet.EventChanged}, Namespace: tenant.namespace}
	events := Must(As(t, "subscriber").Events(ctx, filter))
	defer events.Close()

	Must(As(t, "producer").Requeue(ctx, freshet.Request{Namespace: tenant.namespace, Name: "db"}))

	object := Must(events.Next()).Object
	if object.Name != "db" || object.Trigger != "request" || !slices.Equal(object.ChangedKeys, []string{"password"}) {
		t.Errorf("got %+v", object)
	}
	if tenant.password(t) == before {
		t.Error("the Secret is as it was")
	}
}

func TestAWaitEndsWithTheResult(t *testing.T) {
	t.Parallel()
	tenant, client := newTenant(t), As(t, "freshet")
	request := freshet.Request{Namespace: tenant.namespace, ID: "db", At: time.Now().Add(time.Second)}
	before := tenant.password(t)

	var progress []string
	result := Must(client.RequeueAndWait(t.Context(), request, freshet.WithProgress(func(object freshet.ObjectResult, done, count int) {
		progress = append(progress, fmt.Sprint(object.Name, " ", object.Type, " ", done, count))
	})))
	if len(result.Objects) != 1 || !slices.Equal(progress, []string{"db changed 1 1"}) {
		t.Errorf("got %+v, and the progress %q", result, progress)
	}
	if tenant.password(t) == before || time.Now().Before(request.At) {
		t.Error("the wait ended too early")
	}

	tenant.isDown.Store(true)
	result, err := client.RequeueAndWait(t.Context(), request)
	wantOutcome(t, err, freshet.OutcomeFailed)
	if result.Objects[0].Reason != "SourceNotFound" || !strings.Contains(err.Error(), "/db: SourceNotFound") {
		t.Errorf("got %+v, %v", result, err)
	}

	_, err = client.RequeueAndWait(t.Context(), freshet.Request{ID: Name()})
	wantOutcome(t, err, freshet.OutcomeUnmatched)
}

func TestARequestCanBeMoved(t *testing.T) {
	t.Parallel()
	client, ctx := As(t, "freshet"), testContext(t)
	request := freshet.Request{ID: Name(), TimerID: Name(), At: time.Now().Add(time.Hour)}
	Must(client.Requeue(ctx, request))

	request.At = time.Now().Add(time.Second)
	_, err := client.RequeueAndWait(ctx, request)
	wantOutcome(t, err, freshet.OutcomeUnmatched)

	if Must(client.CancelAndWait(ctx, freshet.CancelRequest{TimerID: request.TimerID})) {
		t.Error("the first request was still pending")
	}
}

func TestARequestCanBeCancelled(t *testing.T) {
	t.Parallel()
	client, ctx := As(t, "freshet"), testContext(t)
	request := freshet.Request{ID: Name(), Namespace: "shop", TimerID: Name(), At: time.Now().Add(time.Hour)}
	cancel := freshet.CancelRequest{TimerID: request.TimerID, Namespace: "shop"}

	Must(client.Requeue(ctx, request))
	if Must(client.CancelAndWait(ctx, freshet.CancelRequest{TimerID: request.TimerID})) {
		t.Error("a cancel without the namespace removed it")
	}
	Must(As(t, "producer").Cancel(ctx, cancel))
	if Must(client.CancelAndWait(ctx, cancel)) {
		t.Error("the producer's cancel left it pending")
	}

	waited := make(chan error, 1)
	go func() {
		_, err := client.RequeueAndWait(ctx, request)
		waited <- err
	}()
	Until(t, "a cancel removes it", func() bool { return Must(client.CancelAndWait(ctx, cancel)) })
	wantOutcome(t, Receive(t, waited), freshet.OutcomeCancelled)
}

func TestTheLongestRequestThatTheClientSendsIsServed(t *testing.T) {
	t.Parallel()
	request := freshet.Request{ID: Name(), Reason: strings.Repeat("<", 16*1024)}
	_, err := As(t, "freshet").RequeueAndWait(t.Context(), request)
	wantOutcome(t, err, freshet.OutcomeUnmatched)
}

func TestAMissingRightIsNamed(t *testing.T) {
	t.Parallel()
	request := freshet.Request{ID: Name()}
	for want, call := range map[string]func(t *testing.T) (any, error){
		`Publish to "freshet.requeue"`: func(t *testing.T) (any, error) {
			return As(t, "subscriber").Requeue(testContext(t), request)
		},
		"STREAM.INFO.FRESHET_EVENTS": func(t *testing.T) (any, error) {
			return As(t, "producer").RequeueAndWait(testContext(t), request)
		},
		"client-another": func(t *testing.T) (any, error) {
			return As(t, "controller").Due(testContext(t), freshet.DueOptions{Durable: "another"})
		},
		"CustomInboxPrefix": func(t *testing.T) (any, error) {
			return Connect(t, URL(t, "subscriber")).Events(testContext(t), freshet.EventOptions{})
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			if _, err := call(t); !errors.Is(err, freshet.ErrForbidden) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAWrongURLIsNotRepeated(t *testing.T) {
	_, err := freshet.Connect("nats://user:s3cret%@127.0.0.1:port")
	if _, ok := errors.AsType[*freshet.InvalidRequestError](err); !ok || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %v", err)
	}
}
