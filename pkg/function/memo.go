package function

import "sync"

// A Memo keeps what is costly to work out, such as a compiled schema, for all the runs of one
// command. The zero value is ready, and it is safe for concurrent use.
type Memo struct{ values sync.Map }

// Remember returns the value under a key, and computes it the first time. As with a context's
// keys, each sort of value has a key type of its own.
func Remember[K comparable, V any](m *Memo, key K, compute func() V) V {
	once, known := m.values.Load(key)
	if !known {
		once, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)()
}
