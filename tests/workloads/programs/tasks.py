"""A Celery app whose broker is a folder. Its worker gets one task."""

import os
from pathlib import Path

from celery import Celery
from celery.signals import worker_ready, worker_shutting_down

import job

os.makedirs("queue", exist_ok=True)
app = Celery("tasks", broker="filesystem://")
app.conf.broker_transport_options = {
    "data_folder_in": "queue",
    "data_folder_out": "queue",
}


@app.task
def task(seconds):
    job.run(seconds)


@worker_ready.connect
def submit(**_):
    task.delay(float(os.environ["TASK_SECONDS"]))


@worker_shutting_down.connect
def start_the_clock(**_):
    """For a test that stops it through an engine, and so cannot tell when the signal is sent."""
    Path("stopping").touch()
