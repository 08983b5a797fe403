name: iOS simulator

on:
  workflow_dispatch:
  schedule:
    - cron: "47 3 * * 1"

permissions:
  contents: read

env:
  WDA_VERSION: v16.7.0

jobs:
  contract:
    runs-on: macos-15
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install ".[test]"
      - name: Download WebDriverAgent
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download "$WDA_VERSION" --repo appium/WebDriverAgent \
            --pattern WebDriverAgentRunner-Build-Sim-arm64.zip --output "$RUNNER_TEMP/wda.zip"
          unzip -q "$RUNNER_TEMP/wda.zip" -d "$RUNNER_TEMP/wda"
      - name: Boot a simulator
        run: |
          udid=$(xcrun simctl create contract "iPhone 16")
          xcrun simctl bootstatus "$udid" -b
      - name: Run the contract suite
        run: >-
          python -m pytest tests/contract --real-devices=contract --timeout=900
          --mob-platform=ios --mob-timeout-scale=3
          --mob-wda-app="$RUNNER_TEMP/wda/WebDriverAgentRunner-Runner.app"
