package vk

import "golang.org/x/sys/windows"

func findEntryPoint() (uintptr, error) {
	// The working directory is left out of the search, so a stray DLL beside a data file is never run.
	library, err := windows.LoadLibraryEx("vulkan-1.dll", 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if err != nil {
		return 0, err
	}
	return windows.GetProcAddress(library, "vkGetInstanceProcAddr")
}
