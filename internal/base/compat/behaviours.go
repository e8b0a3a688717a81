package compat

// Behaviours names every way in which the levels differ.
type Behaviours struct {
	// Templating.

	NativeTemplates         bool // a template gives its value with its type; no text is read back as a literal
	BooleanConditionals     bool // a conditional must come out as a boolean
	DeferredUndefined       bool // an undefined value passes through filters and containers, and fails only where it is used
	SandboxedTemplates      bool // templates cannot reach Python's special attributes
	OmitListItems           bool // omit also removes an item from a list
	OmitEndsDelegation      bool // omit for delegate_to means the task's own host, even in a block that has a delegate
	OmitStandsForArgs       bool // omit for all of a task's arguments means none
	StrictTemplateHeader    bool // a #jinja2: header with an unknown key or a value of the wrong type is an error
	ManagedIsVariable       bool // a variable named ansible_managed wins over the setting
	VaultSurvivesTemplates  bool // a vaulted value is a string, and is still one that to_yaml encrypts once a template has passed it on
	UntrustedVarFails       bool // debug fails on a var whose text is not the user's own, and does not just show that text
	BareConditionals        bool // a conditional that is one variable evaluates that variable's text
	TemplatedConditionWarns bool // a conditional with delimiters in it gets a warning

	// Filters and lookups.

	BareNetFilters         bool // ipaddr and its family resolve without their collection's name
	TypedUnsafeScalars     bool // !unsafe 5 is a number, not text
	BoolOfNoneIsFalse      bool // none | bool is False, not None
	PlainTypeNames         bool // type_debug calls a string str, not AnsibleUnicode
	HashedSetFilters       bool // union and its family give the order of Python's sets
	URLSafeBase64          bool // b64encode and b64decode accept urlsafe
	TimedOutTest           bool // the timedout test exists
	TimedOutGivesPeriod    bool // and gives the number of seconds for true
	LookupsIterateText     bool // nested and together take a string as its characters, not as one item
	SequenceKeywords       bool // the sequence lookup works from keywords alone
	FirstFoundInFiles      bool // first_found also looks in files/ when a template calls it
	SortedVarnames         bool // varnames sorts what it finds
	PaddedMandatory        bool // mandatory's message has two blanks after the variable's name
	LookupMappings         bool // a lookup plugin may return a mapping in place of a list
	ListLookupsRefuseDicts bool // with_list and with_indexed_items refuse a mapping
	OmitIsNoString         bool // omit fails the test string
	NoneHasNoDocuments     bool // none | from_yaml_all is an empty list, not None
	YAMLDecrypts           bool // to_yaml writes a vaulted value's plain text, unless vault_behavior says otherwise
	SecretFilters          bool // register_secret and mask_secrets exist
	SettingsHaveOrigins    bool // the config lookup's show_origin also knows where a general setting comes from
	TemplateLookupTrims    bool // the template lookup has trim_blocks
	RawResultFlags         bool // a test such as changed gives the field itself, not its truth
	VaultedFileTest        bool // the vaulted_file test exists
	KeysShownAsText        bool // a result's key that is None is shown as None, not null
	LookupOptionsForgiven  bool // a lookup's errors=ignore also covers a bad option
	AnyFlagIsFalse         bool // a list or a mapping for a lookup's flag counts as false, and is no error
	CSVColumnIsTyped       bool // csvfile checks col before it has found a row
	INIInterpolationOption bool // the ini lookup can turn interpolation off
	StrictCSVText          bool // csvfile fails on a file that its encoding cannot have made
	EmptySearchFails       bool // first_found fails when it comes to a mapping with no files
	FlattenedKeepsTuples   bool // the flattened lookup takes a tuple for one item
	EmptySequenceUnchecked bool // the sequence lookup does not check the format of no numbers
	ExtendedRegexEscape    bool // regex_escape has posix_extended

	// The playbook language.

	INIHasNoBytes         bool // a bytes literal in an INI inventory is text inside a list or a mapping too
	INIInFolders          bool // a folder of inventory sources includes its .ini files
	LateStrayText         bool // text that is no k=v pair fails its task, not the whole playbook
	RoleEntryVarsLeak     bool // the vars of an entry in roles are visible throughout the play
	RoleArgumentSpecs     bool // a role's argument_specs add a task that validates them
	RoleIncludeAnnounced  bool // include_role prints "included:" and counts as ok
	RetriesAlone          bool // retries without until repeats a task that failed
	IncludesValidated     bool // an include's environment is evaluated, as any other task's
	EndingRescues         bool // a host that a meta action ends directly in a rescue section has not failed
	CreatesEndsRetries    bool // until is not tried when script or unarchive skips itself
	CensoredLabelSaysSo   bool // the label of a no_log item is a note, not None
	HandlerFailureRescued bool // a handler that fails before a rescue counts as rescued, not failed
	StrictDelegate        bool // an undefined delegate_to fails a task that would be skipped
	FlushCacheWhole       bool // --flush-cache takes no notice of --limit
	NullIsEmptyText       bool // None for a required text option is the empty string
	NoCommandStatus257    bool // command gives rc 257, not 256, when it has nothing to run
	BareInclude           bool // the include action exists
	IncludeIsSyntaxError  bool // include, which has been removed, counts as content that cannot be parsed
	ActionErrorsAreFinal  bool // failed_when and until do not get to judge an error such as copy's missing src
	ErrorEndsLoop         bool // an error on the controller, such as an undefined variable, ends a loop and is the task's whole result
	IncludesFollowPrivacy bool // private_role_vars, if it is set, also decides whether include_role is public
	WholeFloatsAreInts    bool // an argument specification accepts 3.0 as an int
	FailuresHaveException bool // every failed result has an exception; failed_when renames a module's when it overrules it
	NoneKeysGetDefault    bool // constructed gives default_value to a key that is None
	PlayArgumentSpecs     bool // a play can have validate_argspec
	RegisterProjections   bool // register may be a mapping of expressions, and they and a task's conditionals have _task
	InvocationOnRequest   bool // results have no invocation, unless inject_invocation is set
	VerdictResults        bool // a result has changed_when_result and break_when_result whenever the keyword is used
	LoopOmitsSkipped      bool // a loop's result has no skipped that is false
	LoopSaysUnreachable   bool // a loop's result has unreachable if an item's has, and such an item has changed
	AnyItemIgnores        bool // ignore_errors or ignore_unreachable for one item holds for the whole loop
	RescuableRoleFiles    bool // include_role fails its task, not the run, for a missing tasks_from and the like
	TemplateErrorsJudged  bool // failed_when gets to judge template's missing src again
	PlayValidationHasTags bool // the task of validate_argspec is tagged always only if its play has no tags
	WrappedFactCache      bool // the jsonfile cache has a schema in its names, and tags in its files
	OptionalFactTags      bool // persist_metadata can turn that off

	// Output.

	RedactsSecrets    bool // vaulted values, passwords and no_log options are redacted in all output, and stay whole in results
	ErrorOrigins      bool // a failed task's result follows an [ERROR] paragraph that quotes its source
	FailuresHaveMsg   bool // a failed result is shown with a msg, even if its module gave none
	IncludesResolved  bool // a callback gets the full name of an include or of meta as its resolved action
	BareCensorship    bool // a callback gets nothing but the note of a no_log result, not even changed
	LossHasException  bool // the result of an unreachable host has an exception
	DebugHidesLoopVar bool // debug with var leaves ansible_loop_var out
	LeveledLog        bool // a line of the log file has a level, such as INFO
	NeverTagsListed   bool // --list-tags alone also covers the tasks that are tagged never
	InventoryProfile  bool // ansible-inventory's _meta names the form of its JSON

	// Modules.

	CommandWarn     bool // command and shell accept warn
	TerseFailures   bool // a timeout, a crash or a program that cannot start gives a short message without Python's details
	BooleanJobState bool // an async job's started and finished are booleans, not 1 and 0

	// System modules.

	TextEpochs           bool // package_facts gives an RPM's epoch as text, and "None" for none
	CountedSectors       bool // a device's sectors are a number of its own sectors, not the text that sysfs has
	SystemdAndCPUFacts   bool // setup gives systemd and the processor's flags
	ManagerAliases       bool // package_facts takes dnf, yum and zypper for rpm
	EmptyManagersPassed  bool // package_facts passes over a manager that has no packages, and adds up the lists of several
	DnfNamesUnmatched    bool // dnf's results name each package that was to be removed and is not installed
	WaitBesideRule       bool // iptables' result has wait as a key, not as a part of rule
	DnfTakesOpenSpecs    bool // dnf gets a pattern or a range of versions whatever is installed, so it may upgrade or downgrade
	RuntimeUnitsDisabled bool // systemd_service takes a unit that is enabled only until the next boot as disabled
	DebNeedsAreAutomatic bool // apt marks what it installs for a .deb file as automatic, so autoremove may take it
	LiteralSourceNames   bool // deb822_repository keeps the case, dots and underscores of a new file's name

	// File modules.

	StatMD5              bool // stat accepts get_md5
	FileDiffOnRequest    bool // the result of file has a diff only in diff mode
	EditsTakeFollow      bool // lineinfile and replace accept follow
	GetURLSHA256Sum      bool // get_url accepts sha256sum
	AssembleChecks       bool // assemble runs in check mode
	FindDecodes          bool // find reports a file that is not valid text when it looks for content
	EditsAsText          bool // lineinfile and replace read every line ending as \n, and write that
	CapitalSlurpErrors   bool // slurp's messages start with a capital
	NewTreesKeepMetadata bool // copy with remote_src keeps a tree's mode and times in a dest that it makes
	FetchNamesSource     bool // fetch gives file also when it has fetched it
	UnsavedRepliesShown  bool // uri gives the reply's status and headers even if it cannot save its body
	DiskUsage            bool // stat gives disk_usage_bytes
}

func behavioursAt(minor int) Behaviours {
	return Behaviours{
		NativeTemplates:         minor >= 19,
		BooleanConditionals:     minor >= 19,
		DeferredUndefined:       minor >= 19,
		SandboxedTemplates:      minor >= 19,
		OmitListItems:           minor >= 19,
		OmitEndsDelegation:      minor >= 19,
		OmitStandsForArgs:       minor >= 19,
		StrictTemplateHeader:    minor >= 19,
		ManagedIsVariable:       minor >= 19,
		VaultSurvivesTemplates:  minor >= 19,
		UntrustedVarFails:       minor >= 19,
		BareConditionals:        minor < 10,
		TemplatedConditionWarns: minor < 19,

		BareNetFilters:         minor < 17,
		TypedUnsafeScalars:     minor >= 19,
		BoolOfNoneIsFalse:      minor >= 19,
		PlainTypeNames:         minor >= 19,
		HashedSetFilters:       minor >= 16,
		URLSafeBase64:          minor >= 19,
		FirstFoundInFiles:      minor < 19,
		SortedVarnames:         minor >= 19,
		PaddedMandatory:        minor < 19,
		LookupMappings:         minor < 18,
		ListLookupsRefuseDicts: minor < 19,
		OmitIsNoString:         minor >= 19,
		NoneHasNoDocuments:     minor >= 19,
		TimedOutTest:           minor >= 18,
		TimedOutGivesPeriod:    minor == 18,
		LookupsIterateText:     minor >= 19,
		SequenceKeywords:       minor >= 19,
		YAMLDecrypts:           minor >= 21,
		SecretFilters:          minor >= 22,
		SettingsHaveOrigins:    minor >= 19,
		TemplateLookupTrims:    minor >= 19,
		RawResultFlags:         minor < 19,
		VaultedFileTest:        minor >= 18,
		KeysShownAsText:        minor >= 19,
		LookupOptionsForgiven:  minor >= 19,
		AnyFlagIsFalse:         minor >= 19,
		CSVColumnIsTyped:       minor >= 19,
		INIInterpolationOption: minor >= 18,
		StrictCSVText:          minor >= 19,
		EmptySearchFails:       minor < 19,
		FlattenedKeepsTuples:   minor >= 19,
		EmptySequenceUnchecked: minor >= 19,
		ExtendedRegexEscape:    minor >= 22,

		INIHasNoBytes:         minor >= 19,
		INIInFolders:          minor >= 19,
		LateStrayText:         minor >= 19,
		RoleEntryVarsLeak:     minor < 15,
		RoleArgumentSpecs:     minor >= 11,
		RoleIncludeAnnounced:  minor >= 17,
		RetriesAlone:          minor >= 16,
		IncludesValidated:     minor >= 19,
		EndingRescues:         minor >= 18,
		CreatesEndsRetries:    minor >= 19,
		CensoredLabelSaysSo:   minor >= 19,
		HandlerFailureRescued: minor >= 19,
		StrictDelegate:        minor >= 19,
		FlushCacheWhole:       minor >= 19,
		NullIsEmptyText:       minor >= 19,
		NoCommandStatus257:    minor >= 19,
		BareInclude:           minor < 16,
		IncludeIsSyntaxError:  minor == 18,
		ActionErrorsAreFinal:  minor >= 19,
		ErrorEndsLoop:         minor < 19,
		FailuresHaveException: minor >= 19,
		IncludesFollowPrivacy: minor >= 17,
		WholeFloatsAreInts:    minor >= 18,
		NoneKeysGetDefault:    minor >= 20,
		PlayArgumentSpecs:     minor >= 20,
		RegisterProjections:   minor >= 21,
		InvocationOnRequest:   minor >= 21,
		VerdictResults:        minor >= 21,
		LoopOmitsSkipped:      minor >= 21,
		LoopSaysUnreachable:   minor >= 19,
		AnyItemIgnores:        minor >= 21,
		RescuableRoleFiles:    minor >= 21,
		TemplateErrorsJudged:  minor >= 22,
		PlayValidationHasTags: minor >= 21,
		WrappedFactCache:      minor >= 19,
		OptionalFactTags:      minor >= 22,

		RedactsSecrets:    minor >= 22,
		ErrorOrigins:      minor >= 19,
		FailuresHaveMsg:   minor >= 19,
		IncludesResolved:  minor >= 19,
		BareCensorship:    minor >= 19,
		LossHasException:  minor >= 19,
		DebugHidesLoopVar: minor >= 19,
		LeveledLog:        minor >= 18,
		NeverTagsListed:   minor >= 15,
		InventoryProfile:  minor >= 19,

		CommandWarn:     minor < 14,
		TerseFailures:   minor >= 19,
		BooleanJobState: minor >= 19,

		TextEpochs:           minor >= 20,
		CountedSectors:       minor >= 18,
		SystemdAndCPUFacts:   minor >= 18,
		ManagerAliases:       minor >= 18,
		EmptyManagersPassed:  minor >= 18,
		DnfNamesUnmatched:    minor >= 18,
		WaitBesideRule:       minor >= 19,
		DnfTakesOpenSpecs:    minor >= 19,
		RuntimeUnitsDisabled: minor >= 18,
		DebNeedsAreAutomatic: minor >= 20,
		LiteralSourceNames:   minor >= 21,

		StatMD5:              minor < 16,
		EditsTakeFollow:      minor < 10,
		GetURLSHA256Sum:      minor < 14,
		AssembleChecks:       minor >= 19,
		FindDecodes:          minor >= 17,
		EditsAsText:          minor >= 20,
		FileDiffOnRequest:    minor >= 19,
		CapitalSlurpErrors:   minor >= 19,
		NewTreesKeepMetadata: minor >= 19,
		FetchNamesSource:     minor >= 19,
		UnsavedRepliesShown:  minor >= 19,
		DiskUsage:            minor >= 21,
	}
}
