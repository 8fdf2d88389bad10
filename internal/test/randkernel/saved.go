package randkernel

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// saved is what a Kernel needs to make its inputs, so that saved answers outlast changes to the generator.
type saved struct {
	Seed         uint64
	Name, Source string
	TableLen     int
	Types        []reflect.Kind
}

func (k *Kernel) parameterTypes() []*numeric {
	types := []*numeric{&k.narrow, &k.scalars[0], &k.scalars[1]}
	for i := range k.elements {
		types = append(types, &k.elements[i])
	}
	return types
}

// MarshalBinary keeps what Input needs. The result cannot choose Cases again.
func (k *Kernel) MarshalBinary() ([]byte, error) {
	s := saved{Seed: k.Seed, Name: k.Name, Source: k.Source, TableLen: k.tableLen}
	for _, t := range k.parameterTypes() {
		s.Types = append(s.Types, t.Kind())
	}
	return json.Marshal(s)
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (k *Kernel) UnmarshalBinary(data []byte) error {
	var s saved
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	*k = Kernel{Seed: s.Seed, Name: s.Name, Source: s.Source, tableLen: s.TableLen}
	for i, t := range k.parameterTypes() {
		at := slices.IndexFunc(numerics, func(t numeric) bool { return i < len(s.Types) && t.Kind() == s.Types[i] })
		if at < 0 {
			return fmt.Errorf("the saved kernel %s has other parameters", s.Name)
		}
		*t = numerics[at]
	}
	return nil
}
