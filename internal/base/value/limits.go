package value

import "fmt"

// Limits that turn a runaway template into an error instead of a crash.
const (
	MaxItems    = 10 << 20  // of a list
	MaxTextSize = 256 << 20 // bytes of one string, or of a template's output
	maxWeight   = 512 << 20 // of a value with all that is in it
	itemWeight  = 16
)

// The refusals.
var (
	ErrTooMany  = fmt.Errorf("a list may not have more than %d items", MaxItems)
	ErrTooLong  = fmt.Errorf("text may not be longer than the limit of %d MiB", MaxTextSize>>20)
	ErrTooHeavy = fmt.Errorf("a value with all that is in it may not take more than %d MiB", maxWeight>>20)
)

// CheckCount refuses a list of so many items.
func CheckCount(items int) error {
	if items > MaxItems {
		return ErrTooMany
	}
	return nil
}

// CheckLength refuses text of so many bytes.
func CheckLength(size int) error {
	if size > MaxTextSize {
		return ErrTooLong
	}
	return nil
}

// CheckSize refuses a text or a list that is past its limit. It does not look inside a list.
func CheckSize(v any) error {
	switch v := v.(type) {
	case string:
		return CheckLength(len(v))
	case Bytes:
		return CheckLength(len(v))
	case *List:
		if v != nil {
			return CheckCount(len(v.Items))
		}
	}
	return nil
}

// A Budget adds up the size of values as if none were shared, since each occurrence counts when the
// whole is written out. The zero value has nothing spent.
type Budget struct{ spent int }

// Spend counts v, without what is in it.
func (b *Budget) Spend(v any) error {
	b.spent += itemWeight
	switch v := v.(type) {
	case string:
		b.spent += len(v)
	case Bytes:
		b.spent += len(v)
	}
	if b.spent > maxWeight {
		return ErrTooHeavy
	}
	return nil
}

// SpendAll counts v with all that is in it.
func (b *Budget) SpendAll(v any) error {
	err := b.Spend(v)
	if d, isDict := v.(*Dict); isDict {
		for entries, i := d.Entries(), 0; i < len(entries) && err == nil; i++ {
			err = b.SpendAll(entries[i].Value)
		}
	}
	items, _ := Items(v)
	for i := 0; i < len(items) && err == nil; i++ {
		err = b.SpendAll(items[i])
	}
	return err
}

// Repeat refuses so many times what has been spent.
func (b *Budget) Repeat(times int) error {
	if times > maxWeight/max(b.spent, 1) {
		return ErrTooHeavy
	}
	return nil
}
