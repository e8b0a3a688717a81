against_before: folder
against_after: folder
against_unasked: folder
against_early: folder
