package duesource

import (
	"slices"
	"sync"
)

// maxPerKey keeps one key that always fails from using up the consumer's limit on unacknowledged messages, which
// would stop the requests for all others. The newer requests still ensure that the key is reconciled.
const maxPerKey = 100

// pending has the requests that wait for a reconcile of each key.
type pending[Key comparable] struct {
	mu    sync.Mutex
	byKey map[Key][]*entry
}

type entry struct {
	request Request
	ack     func()
	// keysLeft counts the keys that it still waits for.
	keysLeft int
}

func newPending[Key comparable]() *pending[Key] {
	return &pending[Key]{byKey: map[Key][]*entry{}}
}

// add calls ack once all of the keys have served the request.
func (p *pending[Key]) add(keys []Key, request Request, ack func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	added := &entry{request: request, ack: ack}
	for _, key := range keys {
		if slices.Contains(p.byKey[key], added) {
			continue
		}
		added.keysLeft++
		p.byKey[key] = append(p.byKey[key], added)
		if len(p.byKey[key]) > maxPerKey {
			p.remove(key, p.byKey[key][0])
		}
	}
}

// begin gives the requests that a reconcile which starts now will serve, and the function to call if it does. They
// stay pending until then, so a reconcile that fails or panics loses none.
func (p *pending[Key]) begin(key Key) (requests []Request, served func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	entries := slices.Clone(p.byKey[key])
	for _, entry := range entries {
		requests = append(requests, entry.request)
	}
	return requests, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, entry := range entries {
			p.remove(key, entry)
		}
	}
}

func (p *pending[Key]) remove(key Key, removed *entry) {
	index := slices.Index(p.byKey[key], removed)
	if index < 0 {
		return
	}
	if p.byKey[key] = slices.Delete(p.byKey[key], index, index+1); len(p.byKey[key]) == 0 {
		delete(p.byKey, key)
	}
	if removed.keysLeft--; removed.keysLeft == 0 {
		removed.ack()
	}
}
