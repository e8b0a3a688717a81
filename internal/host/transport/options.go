package transport

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// option says what gplay's client does with one of OpenSSH's keywords.
type option struct {
	// usable reports whether the client can act on these arguments. If not, the system's ssh is
	// used, which either can or says what is wrong with them.
	usable func(words []string) bool
	// checked is set where arguments that are not usable are wrong, even in another host's block.
	checked bool
}

// The keywords by what they take. Those that are absent are unknown to OpenSSH too.
const (
	flagOptions = `batchmode gssapiauthentication hashknownhosts identitiesonly kbdinteractiveauthentication
		passwordauthentication`
	wordOptions = `casignaturealgorithms certificatefile ciphers hostkeyalgorithms hostkeyalias hostname
		identityagent identityfile ignoreunknown kexalgorithms macs preferredauthentications pubkeyacceptedalgorithms user`
	listOptions   = `globalknownhostsfile proxycommand proxyjump sendenv setenv userknownhostsfile`
	numberOptions = `connectionattempts port requiredrsasize serveralivecountmax`
	timeOptions   = `connecttimeout serveraliveinterval`

	// These concern multiplexing, comfort or tuning, are obsolete, or act only with an option of the system's ssh.
	harmlessOptions = `addkeystoagent afstokenpassing canonicaldomains canonicalizefallbacklocal canonicalizemaxdots
		canonicalizepermittedcnames checkhostip cipher clearallforwardings compression compressionlevel controlmaster
		controlpath controlpersist enableescapecommandline enablesshkeysign escapechar exitonforwardfailure
		fallbacktorsh fingerprinthash forwardx11 forwardx11timeout forwardx11trusted gatewayports
		globalknownhostsfile2 gssapiclientidentity gssapidelegatecredentials gssapikexalgorithms
		gssapirenewalforcesrekey gssapiserveridentity gssapitrustdns hostbasedacceptedalgorithms hostbasedkeytypes
		ipqos keepalive kerberosauthentication kerberostgtpassing localcommand loglevel logverbose
		numberofpasswordprompts obscurekeystroketiming permitremoteopen protocol requesttty rhostsauthentication
		rhostsrsaauthentication rsaauthentication securitykeyprovider streamlocalbindmask streamlocalbindunlink
		syslogfacility tcpkeepalive tunneldevice updatehostkeys useblacklistedkeys usekeychain useprivilegedport
		userknownhostsfile2 useroaming usersh versionaddendum visualhostkey warnweakcrypto xauthlocation`
	// These need the system's ssh unless they are turned off.
	systemOptions = `bindaddress bindinterface canonicalizehostname channeltimeout dynamicforward
		forkafterauthentication gssapikeyexchange hostbasedauthentication kbdinteractivedevices knownhostscommand
		localforward nohostauthenticationforlocalhost permitlocalcommand pkcs11provider proxyusefdpass
		refuseconnection rekeylimit remotecommand remoteforward revokedhostkeys sessiontype smartcarddevice stdinnull
		tag tunnel verifyhostkeydns`
)

// otherNames gives today's name for a keyword that had another.
var otherNames = map[string]string{
	"challengeresponseauthentication": "kbdinteractiveauthentication",
	"skeyauthentication":              "kbdinteractiveauthentication",
	"tisauthentication":               "kbdinteractiveauthentication",
	"dsaauthentication":               "pubkeyauthentication",
	"identityfile2":                   "identityfile",
	"protocolkeepalives":              "serveraliveinterval", // Debian's
	"pubkeyacceptedkeytypes":          "pubkeyacceptedalgorithms",
	"rsaminsize":                      "requiredrsasize", // Red Hat's
	"setuptimeout":                    "serveraliveinterval",
}

var options = sync.OnceValue(func() map[string]option {
	flags := []string{"yes", "no", "true", "false"}
	all := map[string]option{
		"addressfamily":         {usable: oneOf("any", "inet", "inet6"), checked: true},
		"forwardagent":          {usable: oneOf(flags...)},
		"pubkeyauthentication":  {usable: oneOf(flags...)},
		"stricthostkeychecking": {usable: oneOf(append(flags, "off", "ask", "accept-new")...), checked: true},
	}
	for names, each := range map[string]option{
		flagOptions:     {usable: oneOf(flags...), checked: true},
		wordOptions:     {usable: oneWord(func(word string) bool { return word != "" }), checked: true},
		listOptions:     {usable: func(words []string) bool { return !slices.Contains(words, "") }, checked: true},
		numberOptions:   {usable: oneWord(isNumber), checked: true},
		timeOptions:     {usable: oneWord(isTime), checked: true},
		harmlessOptions: {usable: func([]string) bool { return true }},
		systemOptions:   {usable: oneOf("no", "false", "none", "default")},
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = each
		}
	}
	return all
})

func oneWord(valid func(string) bool) func([]string) bool {
	return func(words []string) bool { return len(words) == 1 && valid(words[0]) }
}

func oneOf(choices ...string) func([]string) bool {
	return oneWord(func(word string) bool { return slices.Contains(choices, strings.ToLower(word)) })
}

func isNumber(word string) bool {
	_, err := strconv.ParseUint(word, 10, 16)
	return err == nil
}

func isTime(word string) bool {
	_, err := parseTime(word)
	return err == nil || word == "none"
}

// parseTime reads forms such as 90, 90s and 1m30.
func parseTime(word string) (time.Duration, error) {
	if strings.TrimRight(word, "0123456789") != word {
		word += "s"
	}
	return time.ParseDuration(strings.ToLower(word))
}
