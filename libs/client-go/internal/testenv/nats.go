package testenv

import (
	"net"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
)

// NATS is a server of one test's own, with no streams and no Freshet.
type NATS struct {
	URL     string
	t       testing.TB
	args    []string
	process *exec.Cmd
}

// StartNATS starts a server that is stopped when the test ends.
func StartNATS(t testing.TB) *NATS {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	Check(listener.Close())

	args := []string{"--addr", "127.0.0.1", "--port", port, "--jetstream", "--store_dir", t.TempDir()}
	server := &NATS{URL: "nats://127.0.0.1:" + port, t: t, args: args}
	server.Start()
	t.Cleanup(server.Stop)
	return server
}

// Start starts it again, with the data that it had.
func (n *NATS) Start() {
	n.process = exec.Command(setting(n.t, "TEST_NATS_SERVER"), n.args...)
	Check(n.process.Start())
	Until(n.t, "NATS is up", func() bool {
		conn, err := nats.Connect(n.URL)
		conn.Close()
		return err == nil
	})
}

// Stop lets it store its data and exit, also if it is frozen.
func (n *NATS) Stop() {
	_ = n.process.Process.Signal(syscall.SIGINT)
	_ = n.process.Process.Signal(syscall.SIGCONT)
	_ = n.process.Wait()
}

// Freeze makes it keep its connections, and answer nothing.
func (n *NATS) Freeze() { Check(n.process.Process.Signal(syscall.SIGSTOP)) }
