"""A Celery app whose broker is a folder. Its worker gets one task."""

import os

from celery import Celery
from celery.signals import worker_ready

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
