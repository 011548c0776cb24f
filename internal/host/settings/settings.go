// Package settings reads the analyzer's flags from a host's configuration, or
// from the settings file that all hosts share.
package settings

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Apply sets flags from a decoded JSON or YAML object, whose keys are the
// flags' names. A list stands for its items joined by commas. Every flag is
// thereby a setting, with the flag's own validation.
func Apply(flags *flag.FlagSet, config any) error {
	// Lua cannot tell an empty object from an empty list.
	if list, ok := config.([]any); config == nil || ok && len(list) == 0 {
		return nil
	}
	object, ok := config.(map[string]any)
	if !ok {
		return fmt.Errorf("settings must be an object with the keys %s", names(flags))
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if flags.Lookup(name) == nil {
			return fmt.Errorf("unknown setting %q; the settings are %s", name, names(flags))
		}
		if object[name] == nil {
			continue
		}
		text, err := flagText(object[name])
		if err == nil {
			err = set(flags, name, text)
		}
		if err != nil {
			return fmt.Errorf("setting %q: %w", name, err)
		}
	}
	return nil
}

func set(flags *flag.FlagSet, name, text string) error {
	f := flags.Lookup(name)
	err := f.Value.Set(text)
	if err != nil && isBool(f) {
		return errors.New("want true or false")
	}
	return err
}

func isBool(f *flag.Flag) bool {
	b, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}

func flagText(value any) (string, error) {
	switch value := value.(type) {
	case string:
		return value, nil
	case bool:
		return strconv.FormatBool(value), nil
	case float64, int:
		return fmt.Sprint(value), nil // an unquoted version
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			text, err := flagText(item)
			if err != nil {
				return "", err
			}
			items[i] = text
		}
		return strings.Join(items, ","), nil
	}
	return "", fmt.Errorf("want a string or a list of strings, not %v", value)
}

func names(flags *flag.FlagSet) string {
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	return strings.Join(names, ", ")
}
