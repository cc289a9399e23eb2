// Package testenv gives the tests their servers: the Freshet that `npm run test:go` has started, and NATS servers
// of their own to disrupt.
package testenv

import (
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	freshet "freshet.dev/client-go"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Timeout is how long a test waits for something that must happen.
const Timeout = time.Minute

func setting(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set; run this test with npm run test:go, which starts the servers", name)
	}
	return value
}

// URL logs in to Freshet's NATS as a user of deploy/nats/permissions.conf.
func URL(t testing.TB, user string) string {
	t.Helper()
	address := Must(url.Parse(setting(t, "TEST_NATS_URL")))
	address.User = url.UserPassword(user, setting(t, "TEST_NATS_PASSWORD"))
	return address.String()
}

// As connects to Freshet's NATS as that user, with the inbox prefix that the user needs.
func As(t testing.TB, user string) *freshet.Client {
	t.Helper()
	if user == "subscriber" || user == "controller" {
		return Connect(t, URL(t, user), nats.CustomInboxPrefix("_INBOX_"+user))
	}
	return Connect(t, URL(t, user))
}

// Connect gives a client that is closed when the test ends.
func Connect(t testing.TB, url string, options ...nats.Option) *freshet.Client {
	client := Must(freshet.Connect(url, append(options, nats.ReconnectWait(50*time.Millisecond))...))
	t.Cleanup(client.Close)
	return client
}

// JetStream lets a test look behind the client.
func JetStream(t testing.TB, url string) jetstream.JetStream {
	conn := Must(nats.Connect(url, nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond)))
	t.Cleanup(conn.Close)
	return Must(jetstream.New(conn))
}

// Name is new, and valid for a namespace, an id or a consumer.
func Name() string { return "go-" + strings.ToLower(rand.Text()[:10]) }

// Must is for the steps that a test does not examine.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check is [Must] for a step without a result.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Until waits for a condition.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Timeout); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Receive waits for a value.
func Receive[T any](t testing.TB, values <-chan T) T {
	t.Helper()
	select {
	case value := <-values:
		return value
	case <-time.After(Timeout):
		t.Fatal("gave up waiting for a value")
		panic("unreachable")
	}
}
