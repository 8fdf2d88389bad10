package ir

import "testing"

func TestEveryOperationHasARow(t *testing.T) {
	const effects = reads | writes | mayFault | convergent | asDeclared
	named := map[string]Op{}
	for op := range opCount {
		row := operations[op]
		if row.name == "" || row.class == 0 {
			t.Fatalf("the operation after %v has no row in table.go", op-1)
		}
		if op.has(pure) == op.has(effects) {
			t.Errorf("%v must either be pure or have an effect", op)
		}
		if other, taken := named[row.name]; taken {
			t.Errorf("operations %d and %d are both called %v", other, op, op)
		}
		named[row.name] = op
	}
}
