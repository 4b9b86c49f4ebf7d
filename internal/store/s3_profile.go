package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"gopkg.in/ini.v1"
)

// profile is a profile from AWS's shared config and credentials files.
type profile struct{ awsconfig.SharedConfig }

func sharedConfigFile() string {
	return cmp.Or(os.Getenv("AWS_CONFIG_FILE"), awsconfig.DefaultSharedConfigFilename())
}

// addressingStyle reads the setting of that name from below "s3 =" in a profile. Only AWS's command line knows it, and the SDK does not.
func addressingStyle(profile string) (style string) {
	file, err := ini.LoadSources(ini.LoadOptions{AllowNestedValues: true, SkipUnrecognizableLines: true}, sharedConfigFile())
	if err != nil {
		return ""
	}
	for _, section := range file.Sections() {
		isNamed := slices.Equal(strings.Fields(section.Name()), []string{"profile", profile})
		if isDefault := profile == "default" && section.Name() == profile; !isNamed && !isDefault {
			continue
		}
		for _, setting := range section.Key("s3").NestedValues() {
			if name, value, _ := strings.Cut(setting, "="); strings.TrimSpace(name) == "addressing_style" {
				style = strings.TrimSpace(value)
			}
		}
	}
	return style
}

func loadProfile(ctx context.Context, name string) (profile, error) {
	configFile := sharedConfigFile()
	credentialsFile := cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), awsconfig.DefaultSharedCredentialsFilename())
	// The SDK skips a file that it cannot read, which would make the requests anonymous.
	for _, path := range []string{configFile, credentialsFile} {
		if _, err := os.ReadFile(path); err != nil && !isMissing(err) {
			return profile{}, err
		}
	}
	shared, err := awsconfig.LoadSharedConfigProfile(ctx, name, func(o *awsconfig.LoadSharedConfigOptions) {
		o.ConfigFiles, o.CredentialsFiles = []string{configFile}, []string{credentialsFile}
	})
	return profile{shared}, err
}

// applyProfile takes the settings that c lacks from its profile, or else from the
// default profile. It leaves c.Profile set only if the profile gives credentials.
func (c *S3Config) applyProfile() error {
	named := c.Profile != ""
	c.Profile = cmp.Or(c.Profile, awsconfig.DefaultSharedConfigProfile)
	p, err := loadProfile(context.Background(), c.Profile)
	// A missing source_profile is wrapped in another error, and must not pass for this one.
	_, absent := err.(awsconfig.SharedConfigProfileNotExistError) //nolint:errorlint // See above.
	switch {
	case absent && named:
		return fmt.Errorf("the profile %q that %s names is in neither AWS's config file nor its credentials file", c.Profile, c.variable("PROFILE"))
	case err != nil && !absent && (named || c.AccessKey == ""): // Keys need no default profile.
		return fmt.Errorf("%s cannot be used: %w", c.profileName(), err)
	}
	c.Endpoint = cmp.Or(c.Endpoint, p.serviceEndpoint("S3"), p.BaseEndpoint)
	c.STSEndpoint = cmp.Or(c.STSEndpoint, p.serviceEndpoint("STS"), unlessAmazonS3(p.BaseEndpoint))
	c.Region = cmp.Or(c.Region, p.Region)
	c.CABundle = cmp.Or(c.CABundle, p.CustomCABundle)
	c.Addressing = cmp.Or(c.Addressing, addressingStyle(c.Profile))
	c.DualStack = p.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled

	switch {
	case named && p.first().CredentialSource == "Environment":
		// The keys are only the means to assume the profile's role.
		c.AccessKey, c.SecretKey, c.SessionToken = "", "", ""
	case c.AccessKey != "", p.RoleARN == "" && !p.hasOwnCredentials() && (c.Role || !named):
		c.Profile = ""
	default:
		if err := p.check(c.Role); err != nil {
			return fmt.Errorf("%s cannot be used: %w", c.profileName(), err)
		}
	}
	return nil
}

func (c *S3Config) profileName() string {
	return fmt.Sprintf("the profile %q (%s)", c.Profile, c.variable("PROFILE"))
}

// serviceEndpoint returns what the profile's [services] section says for a service.
func (p *profile) serviceEndpoint(service string) string {
	endpoint, _, _ := p.GetServiceBaseEndpoint(context.Background(), service)
	return endpoint
}

// first follows source_profile to the profile whose credentials start the chain of roles.
func (p *profile) first() *awsconfig.SharedConfig {
	first := &p.SharedConfig
	for first.Source != nil {
		first = first.Source
	}
	return first
}

// hasOwnCredentials reports whether the profile works without the role of the machine or pod.
func (p *profile) hasOwnCredentials() bool {
	first := p.first()
	return first.Credentials.HasKeys() || first.CredentialSource == "Environment" ||
		cmp.Or(first.CredentialProcess, first.WebIdentityTokenFile, first.SSORoleName, first.LoginSession) != ""
}

// check refuses a profile for which the SDK would call a metadata service, unless that is allowed.
func (p *profile) check(machineRole bool) error {
	switch {
	case p.MFASerial != "":
		return errors.New(`its role needs an MFA code, so export its keys first with "aws configure export-credentials --format env"`)
	case p.hasOwnCredentials() || machineRole:
		return nil
	case p.RoleARN != "":
		return fmt.Errorf("it assumes its role with the credentials of this machine, which needs %s=true", roleVariable)
	}
	return errors.New("it has no keys, role, SSO login or credential_process")
}
