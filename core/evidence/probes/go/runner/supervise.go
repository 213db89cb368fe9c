package patchjuryprobe

import (
	"fmt"
	"io/ioutil"
	"math"
	"os"
	"runtime"
	"sort"
	"strings"
	"time"
)

const (
	mark        = "@@patchjury "
	mostPrinted = 64 << 20
)

type limits struct {
	statementMs, setupMs, memoryMb float64
	textLength, items              int
}

// Main runs each script in a process of its own, which is this program again, and holds it to the limits.
func Main() {
	var l limits
	arguments := os.Args
	fmt.Sscanf(arguments[1], "%f,%f,%f,%d,%d", &l.statementMs, &l.setupMs, &l.memoryMb, &l.textLength, &l.items)
	if len(arguments) > 2 {
		var index int
		fmt.Sscan(arguments[2], &index)
		os.Args = arguments[:1]
		runScript(index, arguments[3], l)
	}
	var order []int
	for index := range Scripts {
		order = append(order, index)
	}
	sort.Ints(order)
	for _, index := range order {
		fmt.Printf("\n%s{\"script\":%d,%s}\n", mark, index, supervise(index, l))
	}
	os.Exit(0)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func supervise(index int, l limits) string {
	reports, err := ioutil.TempFile("", "probe")
	must(err)
	printed, err := os.OpenFile(reports.Name()+".printed", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0600)
	must(err)
	nothing, err := os.Open(os.DevNull)
	must(err)
	defer os.Remove(reports.Name())
	defer os.Remove(printed.Name())
	defer reports.Close()
	defer printed.Close()
	defer nothing.Close()
	arguments := []string{os.Args[0], os.Args[1], fmt.Sprint(index), reports.Name()}
	child, err := os.StartProcess(os.Args[0], arguments, &os.ProcAttr{Files: []*os.File{nothing, printed, printed}})
	must(err)

	ends := watch(child, reports.Name(), printed, l)
	var steps []string
	for _, line := range strings.SplitAfter(read(reports.Name()), "\n") {
		if strings.HasPrefix(line, "{") && strings.HasSuffix(line, "}\n") {
			steps = append(steps, strings.TrimSpace(line))
		}
	}
	return `"ends":` + quote(ends) + `,"steps":[` + strings.Join(steps, ",") + "]"
}

// watch says how the child ended, which matters only if a statement had not come back by then.
func watch(child *os.Process, reports string, printed *os.File, l limits) string {
	exits := make(chan int, 1)
	go func() {
		state, _ := child.Wait()
		exits <- state.ExitCode()
	}()
	ticker := time.NewTicker(25 * time.Millisecond)
	defer ticker.Stop()
	previous, progress, charged := usage{at: time.Now()}, "", 0.0
	for ticks := 1; ; ticks++ {
		select {
		case code := <-exits:
			return endingOf(code, printed.Name())
		case <-ticker.C:
		}
		if ticks%40 == 0 {
			fmt.Printf("\n%s{}\n", mark)
		}
		now, text := usageOf(child.Pid), read(reports)
		if charged += now.since(previous); text != progress {
			charged = 0
		}
		previous, progress = now, text
		limit, lines := l.setupMs, strings.Split(strings.TrimSpace(text), "\n")
		if strings.HasPrefix(lines[len(lines)-1], "false") {
			limit = l.statementMs
		}
		ends := ""
		if stats, err := printed.Stat(); now.memoryMb > l.memoryMb {
			ends = "runs out of memory"
		} else if charged > limit || err == nil && stats.Size() > mostPrinted {
			ends = "hangs"
		}
		if ends != "" {
			child.Kill()
			<-exits
			return ends
		}
	}
}

func endingOf(code int, printedFile string) string {
	if code >= 0 && code != 2 {
		return fmt.Sprint("exits with ", code)
	}
	switch log := read(printedFile); {
	case strings.Contains(log, "fatal error: all goroutines are asleep"):
		return "hangs"
	case strings.Contains(log, "out of memory"):
		return "runs out of memory"
	case code < 0 || strings.Contains(log, "\ngoroutine "):
		return "crashes"
	}
	return "exits with 2"
}

func read(path string) string {
	bytes, _ := ioutil.ReadFile(path)
	return string(bytes)
}

type usage struct {
	at                        time.Time
	runningMs, memoryMb, load float64
	isRunnable                bool
}

// usageOf knows more than the time only on Linux.
func usageOf(pid int) usage {
	u := usage{at: time.Now()}
	fmt.Sscan(read("/proc/loadavg"), &u.load)
	threads, _ := ioutil.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, thread := range threads {
		var nanoseconds float64
		place := fmt.Sprintf("/proc/%d/task/%s/", pid, thread.Name())
		fmt.Sscan(read(place+"schedstat"), &nanoseconds)
		u.runningMs += nanoseconds / 1e6
		u.isRunnable = u.isRunnable || nanoseconds > 0 && strings.Contains(read(place+"stat"), ") R ")
	}
	var size, resident float64
	fmt.Sscan(read(fmt.Sprintf("/proc/%d/statm", pid)), &size, &resident)
	u.memoryMb = resident * float64(os.Getpagesize()) / (1 << 20)
	return u
}

// since is the time that counts against a statement. Waiting for a core is free, and other waiting counts less under load.
func (u usage) since(from usage) float64 {
	elapsed := u.at.Sub(from.at).Seconds() * 1000
	running := math.Min(elapsed, math.Max(0, u.runningMs-from.runningMs))
	if u.isRunnable {
		return running
	}
	return running + (elapsed-running)/math.Max(1, u.load/float64(runtime.NumCPU()))
}
