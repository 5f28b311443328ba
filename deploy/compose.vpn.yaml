# Laid over compose.yaml: the crawl moves into a VPN container's network, and has no other way out.
services:
  sniffarr:
    command: [-api, -ui, -snatch]
    ports: !override
      - ${LISTEN:-127.0.0.1}:8081:8081
    networks:
      default:
        # The crawler asks the VPN's resolver, which does not know the services' names.
        ipv4_address: 172.29.42.2

  crawler:
    build: ..
    command: [-sniff, -fetch, -gentle, "-port=${VPN_PORT:-42069}"]
    restart: unless-stopped
    network_mode: service:vpn
    depends_on:
      vpn: { condition: service_healthy, restart: true }
    environment:
      SNIFFARR_URL: http://172.29.42.2:8080
      SNIFFARR_API_TOKEN: ${SNIFFARR_API_TOKEN:?set it in .env}
      OTEL_SDK_DISABLED: "true"
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]

  vpn:
    image: qmcgaw/gluetun:v3
    restart: unless-stopped
    cap_add: [NET_ADMIN]
    devices: [/dev/net/tun]
    # Your provider's settings, as gluetun names them.
    env_file: [vpn.env]
    environment:
      FIREWALL_OUTBOUND_SUBNETS: 172.29.42.2/32
      FIREWALL_VPN_INPUT_PORTS: ${VPN_PORT:-42069}

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.42.0/24
          ip_range: 172.29.42.128/25
          gateway: 172.29.42.1
