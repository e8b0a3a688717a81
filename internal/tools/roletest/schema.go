package roletest

import (
	"encoding/json"
	"reflect"

	"github.com/gplay-project/gplay/internal/base/value"
)

type object = map[string]any

// Schema returns the JSON Schema of a test file.
func Schema() string {
	definitions := definitions{}
	root := definitions.structure(reflect.TypeFor[testFile]())
	root["properties"].(object)["version"].(object)["const"] = formatVersion
	root["$schema"], root["title"], root["definitions"] = "http://json-schema.org/draft-07/schema#", "A test file of gplay", definitions
	text, _ := json.MarshalIndent(root, "", "  ") // plain maps and lists always encode
	return string(text)
}

// definitions holds the schema of each struct, by its name.
type definitions object

func (d definitions) of(f field, t reflect.Type) object {
	switch t {
	case reflect.TypeFor[literal]():
		return object{}
	case reflect.TypeFor[pattern]():
		return object{"type": "string", "minLength": 1}
	case reflect.TypeFor[*value.Dict]():
		return object{"type": "object"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return d.of(f, t.Elem())
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Int:
		return object{"type": "integer", "minimum": 1}
	case reflect.String:
		if f.choices != nil {
			return object{"enum": f.choices}
		}
		return object{"type": "string", "minLength": 1}
	case reflect.Struct:
		if d[t.Name()] == nil {
			d[t.Name()] = d.structure(t)
		}
		// Draft 7 ignores a description that stands beside a reference.
		return object{"allOf": []object{{"$ref": "#/definitions/" + t.Name()}}}
	}
	item := d.of(f, t.Elem())
	if f.named {
		if t.Elem() != reflect.TypeFor[*argument]() {
			item = object{"anyOf": []object{item, {"type": "null"}}}
		}
		mapping := object{"type": "object", "minProperties": 1, "additionalProperties": item}
		if f.listed {
			return object{"anyOf": []object{mapping, {"type": "array", "minItems": 1, "items": object{"type": "string", "minLength": 1}}}}
		}
		return mapping
	}
	list := object{"type": "array", "minItems": 1, "items": item}
	if t.Elem().Kind() == reflect.String {
		return object{"anyOf": []object{item, list}}
	}
	return list
}

func (d definitions) structure(t reflect.Type) object {
	properties := object{}
	schema := object{"type": "object", "properties": properties, "additionalProperties": false}
	var required []string
	var short, forms []object
	for _, f := range fieldsOf(t) {
		property := d.of(f, f.Type)
		property["description"], properties[f.key] = f.Tag.Get("doc"), property
		if f.required {
			required = append(required, f.key)
			schema["required"] = required
		}
		if f.shorthand {
			short = []object{d.of(f, f.Type), {"not": object{"type": []string{"object", "null"}}}}
		}
	}
	for _, v := range variantsOf(t) {
		form := object{"propertyNames": object{"enum": v.keys()}}
		if v.lead != "" {
			form["required"] = []string{v.lead}
		}
		forms = append(forms, form)
		schema["anyOf"] = forms
	}
	if short != nil {
		return object{"anyOf": []object{schema, {"allOf": short}}}
	}
	return schema
}
