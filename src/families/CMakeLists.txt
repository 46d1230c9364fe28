tw_layer(families FOLDERS level3 portable cuda opencl cpu LINKS tw_device)
