#!/usr/bin/python3
"""A slow client, in the middle of a download when the stop comes."""

from http.client import HTTPConnection

import job

connection = HTTPConnection("127.0.0.1", 8080)
connection.request("GET", "/large")
response = connection.getresponse()
job.work(7)
response.read()  # raises if the body is cut short
if response.status == 200:
    job.save()
