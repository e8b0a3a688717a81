package filters

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	_ "crypto/sha3" // registers the SHA-3 hashes
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

func (l library) addCertificates() {
	l.AddFilter("community.crypto.x509_certificate_info", func(c *jinja.Call, in any) (any, error) {
		encoding := "ignore"
		if err := c.Bind("name_encoding?", &encoding); err != nil {
			return nil, err
		} else if encoding != "ignore" {
			return nil, errors.New("name_encoding can only be 'ignore'")
		}
		block, _ := pem.Decode([]byte(value.Str(in)))
		if block == nil {
			return nil, errors.New("the input is not a certificate in PEM form")
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, err
		}
		return certificateInfo(certificate), nil
	})
}

func certificateInfo(c *x509.Certificate) *value.Dict {
	const stamp = "20060102150405Z"
	info := value.DictOf(
		"version", c.Version, "serial_number", value.Int(c.SerialNumber), "signature_algorithm", signatureName(c.SignatureAlgorithm),
		"not_before", c.NotBefore.UTC().Format(stamp), "not_after", c.NotAfter.UTC().Format(stamp), "expired", time.Now().After(c.NotAfter),
		"public_key", string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: c.RawSubjectPublicKeyInfo})),
		"public_key_fingerprints", fingerprints(c.RawSubjectPublicKeyInfo), "fingerprints", fingerprints(c.Raw),
		"subject_key_identifier", colonHex(c.SubjectKeyId), "authority_key_identifier", colonHex(c.AuthorityKeyId),
		"ocsp_uri", firstOrNone(c.OCSPServer), "issuer_uri", firstOrNone(c.IssuingCertificateURL),
	)
	addName(info, "subject", c.Subject)
	addName(info, "issuer", c.Issuer)
	addPublicKey(info, c.PublicKey)
	addExtensions(info, c)
	return info
}

func firstOrNone(texts []string) any {
	if len(texts) == 0 {
		return nil
	}
	return texts[0]
}

func colonHex(data []byte) any {
	if data == nil {
		return nil
	}
	return strings.ReplaceAll(fmt.Sprintf("% x", data), " ", ":")
}

func fingerprints(data []byte) map[string]any {
	all := map[string]any{}
	for name, kind := range map[string]crypto.Hash{
		"md5": crypto.MD5, "sha1": crypto.SHA1, "sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512,
		"sha3_224": crypto.SHA3_224, "sha3_256": crypto.SHA3_256, "sha3_384": crypto.SHA3_384, "sha3_512": crypto.SHA3_512,
	} {
		hash := kind.New()
		hash.Write(data)
		all[name] = colonHex(hash.Sum(nil))
	}
	return all
}

// signatureName gives OpenSSL's name for an algorithm.
func signatureName(algorithm x509.SignatureAlgorithm) string {
	switch first, second, _ := strings.Cut(algorithm.String(), "-"); {
	case second == "RSA":
		return strings.ToLower(first) + "WithRSAEncryption"
	case second == "RSAPSS":
		return "rsassaPss"
	case first == "ECDSA":
		return "ecdsa-with-" + second
	}
	return strings.ToUpper(algorithm.String())
}

func addName(info *value.Dict, key string, name pkix.Name) {
	known := map[string]string{
		"2.5.4.3": "commonName", "2.5.4.4": "surname", "2.5.4.5": "serialNumber", "2.5.4.6": "countryName", "2.5.4.7": "localityName",
		"2.5.4.8": "stateOrProvinceName", "2.5.4.9": "streetAddress", "2.5.4.10": "organizationName", "2.5.4.11": "organizationalUnitName",
		"2.5.4.17": "postalCode", "2.5.4.42": "givenName", "1.2.840.113549.1.9.1": "emailAddress", "0.9.2342.19200300.100.1.25": "domainComponent",
	}
	parts, ordered := value.NewDict(len(name.Names)), [][]string{}
	for _, part := range name.Names {
		label, text := part.Type.String(), fmt.Sprint(part.Value)
		label = cmp.Or(known[label], label)
		parts.Set(label, text)
		ordered = append(ordered, []string{label, text})
	}
	info.Update(value.DictOf(key, parts, key+"_ordered", ordered))
}

func addPublicKey(info *value.Dict, key any) {
	kind, data := "unknown", value.NewDict(0)
	switch key := key.(type) {
	case *rsa.PublicKey:
		kind, data = "RSA", value.DictOf("size", key.N.BitLen(), "modulus", key.N, "exponent", key.E)
	case ed25519.PublicKey:
		kind = "Ed25519"
	case *ecdsa.PublicKey:
		if point, err := key.Bytes(); err == nil {
			bits, half := key.Params().BitSize, len(point)/2
			kind, data = "ECC", value.DictOf("curve", fmt.Sprintf("secp%dr1", bits), "exponent_size", bits,
				"x", new(big.Int).SetBytes(point[1:1+half]), "y", new(big.Int).SetBytes(point[1+half:]))
		}
	}
	info.Update(value.DictOf("public_key_type", kind, "public_key_data", data))
}

func addExtensions(info *value.Dict, c *x509.Certificate) {
	byOID := value.NewDict(len(c.Extensions))
	for _, extension := range c.Extensions {
		byOID.Set(extension.Id.String(), value.DictOf("critical", extension.Critical, "value", base64.StdEncoding.EncodeToString(extension.Value)))
	}
	info.Set("extensions_by_oid", byOID)
	add := func(key, oid string, v any) {
		if !byOID.Has(oid) {
			v = nil
		}
		info.Update(value.DictOf(key, v, key+"_critical", byOID.Dict(oid).Flag("critical")))
	}
	var usages, purposes []string
	for bit, usage := range strings.Split("Digital Signature,Non Repudiation,Key Encipherment,Data Encipherment,Key Agreement,Certificate Sign,CRL Sign,Encipher Only,Decipher Only", ",") {
		if c.KeyUsage&(1<<bit) != 0 {
			usages = append(usages, usage)
		}
	}
	purposeNames := strings.Split("Any Extended Key Usage,TLS Web Server Authentication,TLS Web Client Authentication,Code Signing,"+
		"E-mail Protection,IPSec End System,IPSec Tunnel,IPSec User,Time Stamping,OCSP Signing", ",")
	for _, purpose := range c.ExtKeyUsage {
		if int(purpose) < len(purposeNames) {
			purposes = append(purposes, purposeNames[purpose])
		}
	}
	constraints := []string{strings.ToUpper(fmt.Sprint("CA:", c.IsCA))}
	if c.MaxPathLen > 0 || c.MaxPathLenZero {
		constraints = append(constraints, fmt.Sprint("pathlen:", c.MaxPathLen))
	}
	add("key_usage", "2.5.29.15", slices.Sorted(slices.Values(usages)))
	add("extended_key_usage", "2.5.29.37", slices.Sorted(slices.Values(purposes)))
	add("basic_constraints", "2.5.29.19", constraints)
	add("ocsp_must_staple", "1.3.6.1.5.5.7.1.24", true)
	add("subject_alt_name", "2.5.29.17", slices.Concat(
		labelled("DNS:", c.DNSNames), labelled("IP:", c.IPAddresses), labelled("email:", c.EmailAddresses), labelled("URI:", c.URIs)))
}

func labelled[T any](label string, names []T) []string {
	return value.Map(names, func(name T) string { return label + fmt.Sprint(name) })
}
