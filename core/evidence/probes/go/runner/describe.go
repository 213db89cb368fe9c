package patchjuryprobe

import (
	"fmt"
	"math"
	"reflect"
	"sort"
	"strconv"
	"strings"
)

const mostParts = 200000

// describe writes a value as the Go code that makes it, as far as there is any.
func describe(value interface{}) string {
	return (&description{}).of(reflect.ValueOf(value), true)
}

type description struct {
	around []uintptr
	parts  int
}

// of names the value's type only if isTyped, as the items of a slice or a map need none.
func (d *description) of(v reflect.Value, isTyped bool) string {
	if d.parts++; d.parts > mostParts || len(d.around) > 200 {
		return "…"
	}
	if !v.IsValid() {
		return "nil"
	}
	name := strings.Replace(v.Type().String(), "interface {}", "interface{}", -1)
	switch v.Kind() {
	case reflect.Interface:
		return d.of(v.Elem(), true)
	case reflect.Ptr, reflect.Map, reflect.Slice, reflect.Func, reflect.Chan:
		if v.IsNil() && (!isTyped || v.Kind() == reflect.Ptr) {
			return "nil"
		} else if v.IsNil() {
			return name + "(nil)"
		}
	}
	if text := ownText(v); text != "" {
		return text
	}
	if kind := v.Kind(); kind == reflect.Ptr || kind == reflect.Map || kind == reflect.Slice && v.Len() > 0 {
		// A struct and its first field share an address.
		place := v.Pointer() ^ reflect.ValueOf(v.Type()).Pointer()
		for depth, outer := range d.around {
			if outer == place {
				return fmt.Sprintf("[cycle %d up]", len(d.around)-depth)
			}
		}
		d.around = append(d.around, place)
		defer func() { d.around = d.around[:len(d.around)-1] }()
	}
	switch v.Kind() {
	case reflect.Ptr:
		return "&" + d.of(v.Elem(), true)
	case reflect.Slice, reflect.Array, reflect.Map, reflect.Struct:
		if v.Type() == reflect.TypeOf([]byte(nil)) {
			return "[]byte(" + strconv.Quote(string(v.Bytes())) + ")"
		}
		return name + "{" + strings.Join(d.items(v), ", ") + "}"
	case reflect.Func, reflect.Chan, reflect.UnsafePointer, reflect.Uintptr:
		return "[" + v.Kind().String() + "]"
	}
	if isTyped && name != "string" && name != "int" && name != "bool" && name != "float64" {
		return name + "(" + scalar(v) + ")"
	}
	return scalar(v)
}

func (d *description) items(v reflect.Value) (texts []string) {
	switch v.Kind() {
	case reflect.Struct:
		for i := 0; i < v.NumField(); i++ {
			if !v.Field(i).IsZero() {
				texts = append(texts, v.Type().Field(i).Name+": "+d.of(v.Field(i), false))
			}
		}
	case reflect.Map:
		for entries := v.MapRange(); entries.Next(); {
			texts = append(texts, d.of(entries.Key(), false)+": "+d.of(entries.Value(), false))
		}
		sort.Strings(texts)
	default:
		for i := 0; i < v.Len() && d.parts <= mostParts; i++ {
			texts = append(texts, d.of(v.Index(i), false))
		}
	}
	return texts
}

func scalar(v reflect.Value) string {
	switch v.Kind() {
	case reflect.String:
		return strconv.Quote(v.String())
	case reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case reflect.Complex64, reflect.Complex128:
		return fmt.Sprint(v.Complex())
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return strconv.FormatInt(v.Int(), 10)
	case reflect.Float32, reflect.Float64:
		format := byte('f')
		if size := math.Abs(v.Float()); size >= 1e21 || size != 0 && size < 1e-6 {
			format = 'g'
		}
		text := strconv.FormatFloat(v.Float(), format, -1, v.Type().Bits())
		if strings.Trim(text, "-0123456789") == "" {
			return text + ".0"
		}
		return text
	}
	return strconv.FormatUint(v.Uint(), 10)
}

// ownText is how an error, or a struct that hides all its fields, writes itself.
func ownText(v reflect.Value) (text string) {
	defer func() { recover() }()
	if !v.CanInterface() {
		return ""
	}
	if err, ok := v.Interface().(error); ok {
		return "error(" + strconv.Quote(err.Error()) + ")"
	}
	inner := reflect.Indirect(v)
	if inner.Kind() != reflect.Struct {
		return ""
	}
	for i := 0; i < inner.NumField(); i++ {
		if inner.Type().Field(i).PkgPath == "" {
			return ""
		}
	}
	pointer := reflect.New(inner.Type())
	pointer.Elem().Set(inner)
	switch self := pointer.Interface().(type) {
	case interface{ MarshalText() ([]byte, error) }:
		if bytes, err := self.MarshalText(); err == nil {
			return v.Type().String() + "(" + strconv.Quote(string(bytes)) + ")"
		}
	case fmt.Stringer:
		return v.Type().String() + "(" + strconv.Quote(self.String()) + ")"
	}
	return ""
}

// describeResult also draws from an iterator.
func describeResult(value interface{}, most int) string {
	v := reflect.ValueOf(value)
	if v.Kind() != reflect.Func || v.IsNil() || v.Type().NumIn() != 1 || v.Type().NumOut() != 0 {
		return describe(value)
	}
	yield := v.Type().In(0)
	if yield.Kind() != reflect.Func || yield.NumOut() != 1 || yield.Out(0) != reflect.TypeOf(true) {
		return describe(value)
	}
	var items []string
	v.Call([]reflect.Value{reflect.MakeFunc(yield, func(parts []reflect.Value) []reflect.Value {
		var texts []string
		for _, part := range parts {
			texts = append(texts, (&description{}).of(part, false))
		}
		if len(items) >= most {
			texts = []string{"…"}
		}
		items = append(items, strings.Join(texts, ": "))
		return []reflect.Value{reflect.ValueOf(len(items) <= most)}
	})})
	return "yields [" + strings.Join(items, ", ") + "]"
}
