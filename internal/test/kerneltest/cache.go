package kerneltest

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

var cache = struct {
	sync.Mutex
	kernels map[string]*Kernel
}{kernels: map[string]*Kernel{}}

// cached compiles each kernel once in a process, or not at all if an earlier run saved it.
func cached(t testing.TB, key string, compile func() (*Kernel, error)) *Kernel {
	t.Helper()
	cache.Lock()
	defer cache.Unlock()
	if k := cache.kernels[key]; k != nil {
		return k
	}
	file := fmt.Sprintf("%.12x.gob", sha256.Sum256([]byte(key)))
	if dir := os.Getenv("GOUDA_LOAD_KERNELS"); dir != "" {
		compile = func() (*Kernel, error) { return readKernel(filepath.Join(dir, file)) }
	}
	k, err := compile()
	if dir := os.Getenv("GOUDA_SAVE_KERNELS"); dir != "" && err == nil {
		err = writeKernel(filepath.Join(dir, file), k)
	}
	if err != nil {
		t.Fatal(err)
	}
	cache.kernels[key] = k
	return k
}

func readKernel(file string) (*Kernel, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	k := &Kernel{}
	return k, gob.NewDecoder(bytes.NewReader(data)).Decode(k)
}

func writeKernel(file string, k *Kernel) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(k); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		return err
	}
	return os.WriteFile(file, data.Bytes(), 0o600)
}
