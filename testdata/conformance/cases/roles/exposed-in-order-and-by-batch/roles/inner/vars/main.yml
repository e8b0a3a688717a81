who: inner
