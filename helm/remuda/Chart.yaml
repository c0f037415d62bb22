apiVersion: v2
name: remuda
description: Hosts a team's AI coding-agent sessions
type: application
version: 0.1.0
appVersion: 0.1.0
# Host pods need user namespaces and procMount, which are on by default from 1.33.
kubeVersion: ">=1.33.0-0"
annotations:
  licenses: Apache-2.0
