package engine

import (
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/scoria/scoria/vk"
)

// messenger passes the validation layer's messages to a Go function.
type messenger struct {
	handle vk.DebugUtilsMessengerEXT
	report func(string)
}

// messengers holds each live *messenger by its address, which the layer hands back as user data.
var messengers sync.Map

// messageCallback is made once, because a process has a fixed number of callbacks and none can be freed.
var messageCallback = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_, _ uintptr, data *vk.DebugUtilsMessengerCallbackDataEXT, user uintptr) uintptr {
		length := 0
		for *(*byte)(unsafe.Add(unsafe.Pointer(data.PMessage), length)) != 0 {
			length++
		}
		if m, ok := messengers.Load(user); ok {
			m.(*messenger).report(string(unsafe.Slice(data.PMessage, length)))
		}
		return 0
	})
})

func newMessenger(inst *instance, report func(string)) (*messenger, error) {
	m := &messenger{report: report}
	info := vk.DebugUtilsMessengerCreateInfoEXT{
		SType:           vk.StructureTypeDebugUtilsMessengerCreateInfoEXT,
		MessageSeverity: vk.DebugUtilsMessageSeverityWarningBitEXT | vk.DebugUtilsMessageSeverityErrorBitEXT,
		MessageType:     vk.DebugUtilsMessageTypeValidationBitEXT | vk.DebugUtilsMessageTypePerformanceBitEXT,
		PfnUserCallback: messageCallback(),
		PUserData:       unsafe.Pointer(m),
	}
	result := inst.vk.CreateDebugUtilsMessengerEXT(inst.handle, &info, nil, &m.handle)
	if err := check("vkCreateDebugUtilsMessengerEXT", result); err != nil {
		return nil, err
	}
	messengers.Store(uintptr(unsafe.Pointer(m)), m)
	return m, nil
}

func (m *messenger) destroy(inst *instance) {
	inst.vk.DestroyDebugUtilsMessengerEXT(inst.handle, m.handle, nil)
	messengers.Delete(uintptr(unsafe.Pointer(m)))
}
