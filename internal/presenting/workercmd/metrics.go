package workercmd

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/protocol/worker"
)

// metrics counts a worker's attempts for Prometheus. No label holds a job's ID
// or a user's text, so the number of series is fixed.
type metrics struct {
	http.Handler
	running  prometheus.Gauge
	backups  prometheus.Counter
	attempts *prometheus.CounterVec
	bytes    *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func newMetrics(kind job.Kind, slots int, health *health, natsOutage, storeOutage *setup.Outage) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	with.NewGauge(prometheus.GaugeOpts{Name: "wordmill_slots", Help: "Tasks that the worker can run at once."}).Set(float64(slots))
	for service, outage := range map[string]*setup.Outage{"nats": natsOutage, "store": storeOutage} {
		with.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "wordmill_outage", Help: "1 while the worker waits for a service.", ConstLabels: prometheus.Labels{"service": service},
		}, func() float64 { return float64(min(len(outage.Cause()), 1)) })
	}
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "wordmill_ready", Help: "1 while /readyz answers 200."},
		func() float64 { return float64(1 - min(len(health.unready()), 1)) })
	for _, check := range []worker.Check{worker.SpillCheck, worker.CredentialsCheck, worker.StoreCheck} {
		with.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "wordmill_unready", Help: "1 while the worker fails this check of itself.", ConstLabels: prometheus.Labels{"reason": string(check)},
		}, func() float64 {
			if r := health.running.Load(); r != nil && r.worker.Fails(check) {
				return 1
			}
			return 0
		})
	}
	m := &metrics{
		backups: with.NewCounter(prometheus.CounterOpts{Name: "wordmill_backups_total", Help: "Attempts of this worker that lagged and got a backup."}),
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		running: with.NewGauge(prometheus.GaugeOpts{Name: "wordmill_tasks_running", Help: "Tasks that are running now."}),
		attempts: with.NewCounterVec(prometheus.CounterOpts{
			Name: "wordmill_tasks_total", Help: "Attempts at tasks that have ended.",
		}, []string{"phase", "outcome"}),
		bytes: with.NewCounterVec(prometheus.CounterOpts{
			Name: "wordmill_task_input_bytes_total", Help: "Bytes of input of the tasks that this worker committed.",
		}, []string{"phase"}),
		seconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "wordmill_task_duration_seconds", Help: "Time taken by the tasks that this worker committed.",
			Buckets: prometheus.ExponentialBuckets(0.01, 4, 10),
		}, []string{"phase"}),
	}
	m.startAtZero(kind)
	return m
}

// startAtZero makes every series now. Prometheus sees no increase in one that
// first appears at 1, so an alert would miss each worker's first failure.
func (m *metrics) startAtZero(kind job.Kind) {
	for _, phase := range job.AllPhases() {
		if phase.Kind() != kind {
			continue
		}
		m.bytes.WithLabelValues(string(phase))
		m.seconds.WithLabelValues(string(phase))
		for _, outcome := range []job.Outcome{job.Committed, job.Outrun, job.HandedBack, job.Stopped, job.Faulted} {
			m.attempts.WithLabelValues(string(phase), string(outcome))
		}
	}
}

func (m *metrics) observe(event job.Event) {
	switch event.Outcome {
	case job.Started:
		m.running.Inc()
	case job.Lagging:
		m.backups.Inc()
	default:
		m.observeEnd(event)
	}
}

func (m *metrics) observeEnd(event job.Event) {
	phase := string(event.Task.Phase)
	m.running.Dec()
	m.attempts.WithLabelValues(phase, string(event.Outcome)).Inc()
	if event.Outcome == job.Committed {
		m.bytes.WithLabelValues(phase).Add(float64(event.Bytes))
		m.seconds.WithLabelValues(phase).Observe(event.Took.Seconds())
	}
}
