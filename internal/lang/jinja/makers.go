package jinja

import "github.com/gplay-project/gplay/internal/base/value"

// makers remembers which filter, method or operator made a string, for Output.Filter.
type makers struct {
	made        [4]product                // the last strings that were made, the newest first
	lasting     map[value.Instance]string // the makers of older ones, if Lasting picks them
	lastingSize int
}

// To know a string is to keep it in memory, so no more are added past this many bytes.
const maxLastingSize = 4 << 20

type product struct{ maker, text string }

func (s *state) noteMade(maker, text string) {
	oldest := s.made[len(s.made)-1]
	if s.Lasting != nil && s.lastingSize < maxLastingSize && s.Lasting(oldest.maker, oldest.text) {
		if s.lasting == nil {
			s.lasting = map[value.Instance]string{}
		}
		s.lasting[value.InstanceOf(oldest.text)] = oldest.maker
		s.lastingSize += len(oldest.text)
	} else if s.lasting != nil {
		delete(s.lasting, value.InstanceOf(oldest.text)) // trim, for one, may give the very string that it took
	}
	copy(s.made[1:], s.made[:])
	s.made[0] = product{maker, text}
}

// makerOf returns "" for text that is neither among the last that were made, nor lasting.
func (s *state) makerOf(text string) string {
	instance := value.InstanceOf(text)
	for _, made := range s.made {
		if value.InstanceOf(made.text) == instance {
			return made.maker
		}
	}
	return s.lasting[instance]
}
