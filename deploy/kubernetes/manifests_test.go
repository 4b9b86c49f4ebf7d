package kubernetes

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/workercmd"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

// manifest has the fields that must agree with the code, of any kind of object.
type manifest struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		ScaleTargetRef  struct{ Name string } `yaml:"scaleTargetRef"`
		MinReplicaCount int                   `yaml:"minReplicaCount"`
		Advanced        struct {
			Modifiers struct{ Formula, Target string } `yaml:"scalingModifiers"`
		}
		Triggers []struct {
			Name     string
			Metadata map[string]string
		}
		Template    struct{ Spec pod }
		JobTemplate struct {
			Spec struct{ Template struct{ Spec pod } }
		} `yaml:"jobTemplate"`
	}
}

func (m manifest) pod() pod {
	if m.Kind == "CronJob" {
		return m.Spec.JobTemplate.Spec.Template.Spec
	}
	return m.Spec.Template.Spec
}

type pod struct {
	GraceSeconds    int            `yaml:"terminationGracePeriodSeconds"`
	SecurityContext map[string]any `yaml:"securityContext"`
	Containers      []struct {
		Image           string
		Command         []string
		SecurityContext map[string]any `yaml:"securityContext"`
		Env             []struct{ Name, Value string }
		EnvFrom         []map[string]struct{ Name string } `yaml:"envFrom"`
		VolumeMounts    []map[string]string                `yaml:"volumeMounts"`
	}
}

// render returns the objects by kind and name. The generated ConfigMap's name is left out.
func render(t *testing.T) map[string]manifest {
	if _, err := exec.LookPath("kustomize"); err != nil {
		testenv.Skip(t, "the Kubernetes manifests need kustomize on PATH")
	}
	rendered, err := exec.Command("kustomize", "build").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, rendered)
	}
	objects := map[string]manifest{}
	for decoder := yaml.NewDecoder(bytes.NewReader(rendered)); ; {
		var m manifest
		if err := decoder.Decode(&m); errors.Is(err, io.EOF) {
			return objects
		} else if err != nil {
			t.Fatal(err)
		}
		if m.Kind == "ConfigMap" {
			objects[m.Kind] = m
		} else {
			objects[m.Kind+"/"+m.Metadata.Name] = m
		}
	}
}

func TestScalersWatchEveryLaneOfTheirWorkers(t *testing.T) {
	objects := render(t)
	settings := objects["ConfigMap"].Data
	for _, kind := range []job.Kind{job.MapWorker, job.ReduceWorker} {
		name := string(kind) + "worker"
		scaler, env := objects["ScaledObject/"+name].Spec, environment(objects, name)
		if scaler.ScaleTargetRef.Name != name || scaler.MinReplicaCount != 0 || len(scaler.Triggers) != len(queue.Lanes(kind)) {
			t.Fatalf("the scaler of %s: %+v", name, scaler)
		}
		if m := scaler.Advanced.Modifiers; m.Formula != scaler.Triggers[0].Name+" + "+scaler.Triggers[1].Name || m.Target != env["WORDMILL_CONCURRENCY"] {
			t.Errorf("%s does not scale by the sum of its lanes: %+v", name, m)
		}
		for i, lane := range queue.Lanes(kind) {
			for field, want := range map[string]string{
				"stream": queue.TaskStream, "consumer": lane.Consumer(), "lagThreshold": env["WORDMILL_CONCURRENCY"],
				"account": "$G", "natsServerMonitoringEndpoint": settings["NATS_MONITOR"],
			} {
				if got := scaler.Triggers[i].Metadata[field]; got != want || got == "" {
					t.Errorf("%s, trigger %d: %s is %q, want %q", name, i, field, got, want)
				}
			}
		}
	}
}

func TestWorkersKnowTheirSettingsAndHaveTimeToDrain(t *testing.T) {
	objects := render(t)
	for _, kind := range []job.Kind{job.MapWorker, job.ReduceWorker} {
		command := workercmd.New(kind, "")
		var help strings.Builder
		command.Run(t.Context(), []string{"--help"}, cli.Streams{Out: &help})
		env := environment(objects, command.Name)
		for name := range env {
			if strings.HasPrefix(name, "WORDMILL_") && !strings.Contains(help.String(), "$"+name+")") {
				t.Errorf("%s has no setting %s", command.Name, name)
			}
		}

		pod := objects["Deployment/"+command.Name].Spec.Template.Spec
		drain, err := time.ParseDuration(env["WORDMILL_LONG_GRACE"])
		if err != nil || time.Duration(pod.GraceSeconds)*time.Second < drain+queue.DefaultLease {
			t.Errorf("%s is killed after %d s, and may drain for %s (%v)", command.Name, pod.GraceSeconds, drain, err)
		}
		if mounts := pod.Containers[0].VolumeMounts; len(mounts) != 1 || mounts[0]["mountPath"] != env["WORDMILL_SPILL_DIR"] {
			t.Errorf("%s cannot write to its spill folder: %v", command.Name, mounts)
		}
	}
}

func TestEveryPodIsLockedDownAndTakesSecretsByReference(t *testing.T) {
	objects := render(t)
	for name, command := range map[string][]string{
		"Deployment/mapworker": {"mapworker"}, "Deployment/reduceworker": {"reduceworker"},
		"Job/wordmill-init": {"jobctl", "init"}, "CronJob/wordmill-sweep": {"jobctl", "sweep"},
	} {
		pod, worker := objects[name].pod(), objects["Deployment/mapworker"].pod()
		if len(pod.Containers) != 1 || pod.SecurityContext["runAsNonRoot"] != true ||
			!reflect.DeepEqual(pod.SecurityContext, worker.SecurityContext) ||
			!reflect.DeepEqual(pod.Containers[0].SecurityContext, worker.Containers[0].SecurityContext) {
			t.Fatalf("%s: %+v", name, pod)
		}
		c := pod.Containers[0]
		if !slices.Equal(c.Command, command) || c.Image != "wordmill:local" || len(c.EnvFrom) != 2 ||
			c.EnvFrom[0]["configMapRef"].Name != objects["ConfigMap"].Metadata.Name || c.EnvFrom[1]["secretRef"].Name != "wordmill" {
			t.Errorf("%s: %+v", name, c)
		}
	}
}

func environment(objects map[string]manifest, worker string) map[string]string {
	env := map[string]string{}
	maps.Copy(env, objects["ConfigMap"].Data)
	for _, container := range objects["Deployment/"+worker].Spec.Template.Spec.Containers {
		for _, setting := range container.Env {
			env[setting.Name] = setting.Value
		}
	}
	return env
}
