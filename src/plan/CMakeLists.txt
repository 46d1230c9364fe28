tw_layer(plan LINKS tw_device)
