package overlay

import "github.com/gplay-project/gplay/internal/base/value"

// What travels is written as lists of the values that a frame can hold. Each type lists its fields once,
// for both directions. A list that is short or of the wrong kinds reads as zeros.

func encode(fields ...any) any {
	items := make([]any, len(fields))
	for i, field := range fields {
		switch field := field.(type) {
		case *uint64:
			items[i] = int(*field)
		case *Node:
			if items[i] = nil; field.Exists() {
				items[i] = encode(field.fields()...)
			}
		default:
			items[i] = value.From(field)
		}
	}
	return value.NewList(items...)
}

func decode(encoded any, fields ...any) {
	for i, item := range itemsOf(encoded) {
		if i == len(fields) {
			return
		}
		number, _ := item.(int)
		switch field := fields[i].(type) {
		case *string:
			*field, _ = item.(string)
		case *bool:
			*field = item == true
		case *int:
			*field = number
		case *int64:
			*field = int64(number)
		case *uint8:
			*field = uint8(number)
		case *uint32:
			*field = uint32(number)
		case *uint64:
			*field = uint64(number)
		case *Node:
			decode(item, field.fields()...)
		}
	}
}

func itemsOf(list any) []any {
	items, _ := value.Items(list)
	return items
}

func (n *Node) fields() []any {
	return []any{
		&n.ID.Device, &n.ID.Inode, &n.Mode, &n.UID, &n.GID, &n.Links, &n.Size, &n.Atime, &n.Mtime,
		&n.Target, &n.Origin, &n.SHA1, (*uint8)(&n.Vague), &n.Cause,
	}
}

func (c *change) fields() []any {
	return []any{(*int)(&c.operation), &c.path, &c.cause, (*string)(&c.kind), &c.value, &c.node}
}

func (t *Task) fields() []any { return []any{&t.Name, &t.Check, &t.Unsure, &t.Sketchy, &t.Tolerant} }

func (r *Report) fields() []any { return []any{&r.Doubt, &r.Guess, &r.Declined, &r.Foreseen} }

func (t *Touch) fields() []any {
	return []any{&t.Path, &t.Before, &t.After, &t.Names[0], &t.Names[1], &t.Names[2], &t.Names[3]}
}

func (e *Effect) fields() []any {
	return []any{(*string)(&e.Kind), &e.Name, &e.Action, &e.Detail, &e.Doubt}
}

// record is a pointer to a type that travels.
type record[T any] interface {
	*T
	fields() []any
}

func encodeOne[T any, P record[T]](v T) any { return encode(P(&v).fields()...) }

func decodeOne[T any, P record[T]](encoded any) (v T) {
	decode(encoded, P(&v).fields()...)
	return v
}

func encodeAll[T any, P record[T]](all []T) *value.List {
	return value.NewList(value.Map(all, encodeOne[T, P])...)
}

func decodeAll[T any, P record[T]](encoded any) (all []T) {
	for _, item := range itemsOf(encoded) {
		all = append(all, decodeOne[T, P](item))
	}
	return all
}
