package gpu

import (
	"fmt"
	"os"
	"strings"
	"unsafe"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/abi"
)

const printWords = 1 << 17

// preparePrinting gives the status block a print buffer, if it has none.
func (st *statusBlock) preparePrinting(c *primaryContext) error {
	c.statusBlocks.mu.Lock()
	defer c.statusBlocks.mu.Unlock()
	if st.lines != nil {
		return nil
	}
	return c.Bind(func() error {
		host, address, err := allocateMapped(printWords * 8)
		if err != nil {
			return err
		}
		lines := unsafe.Slice((*uint64)(host), printWords)
		clear(lines)
		fields := [2]uint64{address, printWords} // Print and PrintCapacity
		if err := c.write(st.address+uint64(unsafe.Offsetof(abi.Status{}.Print)), unsafe.Pointer(&fields), unsafe.Sizeof(fields)); err != nil {
			_ = driver.MemFreeHost(host) // err says more
			return err
		}
		st.lines, st.linesAddress = lines, address
		return nil
	})
}

// flushLines queues the printing of the lines in the buffer. A host function does it, so that no
// kernel is writing to the buffer meanwhile.
func (q *queue) flushLines() error {
	lines, kernels := q.status.lines, &q.gpu.kernels
	return q.Call(func() {
		var text strings.Builder
		if abi.ReadLines(lines, kernels.byTag, func(line string) { text.WriteString(line) }) {
			text.WriteString("gouda: a kernel printed more than its buffer holds; the rest is lost\n")
		}
		fmt.Fprint(os.Stderr, text.String())
		clear(lines[:min(lines[0], printWords-1)+1]) // word 0 counts the words in use
	})
}

func (q *queue) launchPrinting(op string, f *code, g *abi.Grid) error {
	if err := q.status.preparePrinting(q.gpu.primaryContext); err != nil {
		return err
	}
	if err := q.start(op, f, g, &q.argList[0]); err != nil {
		return err
	}
	if q.graph != nil {
		q.graph.prints.Store(true)
		return nil
	}
	return q.flushLines()
}
