// Package patchjuryprobe is compiled into the project's module, so it keeps to the language of Go 1.13.
package patchjuryprobe

import (
	"fmt"
	"hash/fnv"
	"io/ioutil"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
)

// Scripts is filled by the generated files.
var Scripts = map[int]func(*Probe){}

// Probe is what a script's rewritten statements call. It writes a line of JSON for each that comes back.
type Probe struct {
	limits  limits
	reports *os.File
	read    int
	step    int
	fields  []string
	watched []watched
}

type watched struct {
	label, before string
	value         reflect.Value
}

func runScript(index int, reportFile string, limits limits) {
	reports, err := os.OpenFile(reportFile, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		panic(err)
	}
	debug.SetMaxStack(256 << 20)
	probe := &Probe{limits: limits, reports: reports}
	probe.takePrinted() // What the packages print when they start belongs to no statement.
	defer func() {
		if cause := recover(); cause != nil {
			probe.raise(cause)
			probe.End()
		}
		os.Exit(0)
	}()
	Scripts[index](probe)
}

// Begin starts a statement.
func (p *Probe) Begin(step int, isSetup bool) {
	p.step, p.fields, p.watched = step, nil, nil
	fmt.Fprintf(p.reports, "%t %d\n", isSetup, step)
}

// Try runs a statement that declares nothing, so that the script can go on after a panic.
func (p *Probe) Try(statement func()) {
	defer func() {
		if cause := recover(); cause != nil {
			p.raise(cause)
		}
	}()
	statement()
}

// Watch takes a pointer to an argument.
func (p *Probe) Watch(label string, pointer interface{}) {
	value := reflect.ValueOf(pointer).Elem()
	p.watched = append(p.watched, watched{label, describe(value.Interface()), value})
}

// Value takes an expression's results.
func (p *Probe) Value(values ...interface{}) {
	var texts []string
	for _, value := range values {
		texts = append(texts, describeResult(value, p.limits.items))
	}
	p.add("value", strings.Join(texts, ", "))
}

// End reports the statement.
func (p *Probe) End() {
	var changes []string
	for _, one := range p.watched {
		if after := describe(one.value.Interface()); after != one.before {
			changes = append(changes, one.label+" becomes "+after)
		}
	}
	p.add("changes", strings.Join(changes, "; "))
	p.add("printed", p.takePrinted())
	fmt.Fprintf(p.reports, "{\"step\":%d,\"outcome\":{%s}}\n", p.step, strings.Join(p.fields, ","))
}

func (p *Probe) raise(cause interface{}) {
	kind := "panic"
	if _, ok := cause.(runtime.Error); ok {
		kind = "runtime.Error"
	}
	p.fields = []string{`"raises":{"type":"` + kind + `","message":` + quote(p.cut(fmt.Sprint(cause))) + "}"}
}

func (p *Probe) add(name, text string) {
	if text != "" {
		p.fields = append(p.fields, quote(name)+":"+quote(p.cut(text)))
	}
}

func (p *Probe) takePrinted() string {
	all, _ := ioutil.ReadFile(p.reports.Name() + ".printed")
	if len(all) < p.read {
		return ""
	}
	text := string(all[p.read:])
	p.read = len(all)
	return text
}

func (p *Probe) cut(text string) string {
	if len(text) <= p.limits.textLength {
		return text
	}
	text = strings.Replace(text, folder+string(os.PathSeparator), "", -1)
	letters := []rune(text)
	if len(letters) <= p.limits.textLength {
		return text
	}
	hash := fnv.New32a()
	hash.Write([]byte(text))
	return fmt.Sprintf("%s… #%08x", string(letters[:p.limits.textLength-11]), hash.Sum32())
}

var folder, _ = os.Getwd()

// quote writes a JSON string. The package for that would double the time of a first build.
func quote(text string) string {
	var quoted strings.Builder
	for _, letter := range text {
		if letter < ' ' || letter == '"' || letter == '\\' {
			fmt.Fprintf(&quoted, `\u%04x`, letter)
		} else {
			quoted.WriteRune(letter)
		}
	}
	return `"` + quoted.String() + `"`
}
