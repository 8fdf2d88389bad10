package hostmem

import (
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// systemLimit returns the physical memory, or less if a control group or ulimit allows less.
func systemLimit() limit {
	memory := uint64(fallbackMemory)
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		memory = uint64(info.Totalram) * uint64(info.Unit) //nolint:unconvert // the types vary by platform
	}
	mappings := false
	for _, resource := range []int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var allowed unix.Rlimit
		if unix.Getrlimit(resource, &allowed) == nil && allowed.Cur != unix.RLIM_INFINITY {
			memory, mappings = min(memory, allowed.Cur/2), true // the Go runtime reserves a good part
		}
	}
	for _, file := range groupLimitFiles() {
		text, _ := os.ReadFile(file) // most do not exist
		if allowed, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
			memory = min(memory, allowed)
		}
	}
	return limit{int(memory), mappings}
}

// groupLimitFiles lists where the limits of this process's control group and its parents may be.
func groupLimitFiles() []string {
	files := []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}
	groups, _ := os.ReadFile("/proc/self/cgroup") // without it, the files above are all there is to try
	for line := range strings.Lines(string(groups)) {
		if group, ok := strings.CutPrefix(strings.TrimSpace(line), "0::"); ok {
			for ; len(group) > 1; group = path.Dir(group) {
				files = append(files, path.Join("/sys/fs/cgroup", group, "memory.max"))
			}
		}
	}
	return files
}
