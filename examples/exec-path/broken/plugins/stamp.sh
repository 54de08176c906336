#!/bin/sh
exec sed s/CHANNEL/stable/
