package testenv

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Namespace creates one on the API server, and gives a client that works in it.
func Namespace(t testing.TB) (string, client.Client) {
	t.Helper()
	config := Must(clientcmd.BuildConfigFromFlags("", Kubeconfig(t)))
	kube := Must(client.New(config, client.Options{}))
	name := Name()
	Check(kube.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	return name, client.NewNamespacedClient(kube, name)
}

// Kubeconfig is the path of the test cluster's. It is not in KUBECONFIG, where a plain `go test` would find the
// developer's own cluster.
func Kubeconfig(t testing.TB) string { return setting(t, "TEST_KUBECONFIG") }
