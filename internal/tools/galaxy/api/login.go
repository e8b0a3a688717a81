package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/content/config"
)

// A login is the credentials of one server.
type login struct {
	config.GalaxyServer
	home *url.URL
	// issuer reaches AuthURL, which gives short-lived access tokens for a token or a client's secret.
	issuer *web.Client

	mu      sync.Mutex
	access  string
	renewAt time.Time
}

// authorize adds the login to a request, unless the server has pointed at another host.
func (l *login) authorize(request *http.Request) error {
	switch {
	case !web.SameParty(l.home, request.URL):
	case l.Username != "":
		request.SetBasicAuth(l.Username, l.Password)
	case l.AuthURL != "":
		access, err := l.accessToken(request.Context())
		request.Header.Set("Authorization", access)
		return err
	case l.Token != "":
		request.Header.Set("Authorization", "Token "+l.Token)
	case l.home.User != nil:
		password, _ := l.home.User.Password()
		request.SetBasicAuth(l.home.User.Username(), password)
	}
	return nil
}

func (l *login) accessToken(ctx context.Context) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Now().Before(l.renewAt) {
		return l.access, nil
	}
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {l.Token}}
	if l.ClientSecret != "" {
		form = url.Values{"grant_type": {"client_credentials"}, "client_secret": {l.ClientSecret}, "scope": {"api.console"}}
	}
	form.Set("client_id", cmp.Or(l.ClientID, "cloud-services"))
	var grant struct {
		Token   string `json:"access_token"`
		Type    string `json:"token_type"`
		Seconds int    `json:"expires_in"`
	}
	if err := readJSON(ctx, l.issuer, web.Call{Address: l.AuthURL, Form: form}, &grant); err != nil {
		return "", errors.New("cannot get an access token: " + err.Error()) // not wrapped, as it has had its retries and is not the server's
	}
	l.access = cmp.Or(grant.Type, "Bearer") + " " + grant.Token
	l.renewAt = time.Now().Add(time.Duration(grant.Seconds) * time.Second / 2)
	return l.access, nil
}
